kernel void k(global int *data, int count) {
#pragma nounroll
    for (int i = 0; i < count; i++) data[i] *= 3;
}
