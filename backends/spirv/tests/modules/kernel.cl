kernel void scale(global int *data, int factor, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) data[i] += data[j] * factor;
}

kernel __attribute__((reqd_work_group_size(8, 2, 1))) void fill(global int *data, int value) {
    data[get_global_id(0)] = value;
}
