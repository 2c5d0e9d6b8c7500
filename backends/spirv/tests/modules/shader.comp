#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { int data[]; };

void main() {
    for (int i = 0; i < 8; i++) data[gl_GlobalInvocationID.x] += i;
}
