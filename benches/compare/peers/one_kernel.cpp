// The SYCL twin of examples/one_kernel.rs. The comparison edits its two constants.
#include <sycl/ext/intel/fpga_extensions.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

constexpr int GAIN = 3;
constexpr int INTERVAL = 1;

int main() {
  sycl::queue q(sycl::ext::intel::fpga_emulator_selector_v);
  const int n = 1000;
  int *y = sycl::malloc_shared<int>(n, q);
  q.single_task<class Ramp>([=]() [[intel::scheduler_target_fmax_mhz(480)]] {
     [[intel::initiation_interval(INTERVAL)]] for (int i = 0; i < n; i++)
       y[i] = GAIN * i;
   }).wait();
  std::printf("%d\n", y[n - 1]);
  sycl::free(y, q);
}
