typedef struct { int slope, offset; } Line;

// Reverses each work-group's part of x, and maps it through a line.
kernel void reverse(constant int *x, global int *y, local int *part, Line line) {
  part[get_local_size(0) - 1 - get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = line.slope * part[get_local_id(0)] + line.offset;
}
