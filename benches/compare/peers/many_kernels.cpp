// A module of more than 1 MB, in which each kernel and each loop has FPGA knobs.
#include <sycl/ext/intel/fpga_extensions.hpp>
#include <sycl/sycl.hpp>

#include <utility>

template <int K> struct Scale {
  int *data;
  int factor;
  int n;
  [[intel::scheduler_target_fmax_mhz(100 + K)]] void operator()() const {
    [[intel::initiation_interval(1 + K % 4), intel::max_concurrency(4)]]
    for (int i = 0; i < n; i++)
      data[i] = data[i] * factor + K;
  }
};

template <int... K>
void submit(sycl::queue &q, int *data, int n, std::integer_sequence<int, K...>) {
  const sycl::event events[] = {q.single_task(Scale<K>{data, 2, n})...};
  (void)events;
}

void submit_all(sycl::queue &q, int *data, int n) {
  submit(q, data, n, std::make_integer_sequence<int, 600>());
}
