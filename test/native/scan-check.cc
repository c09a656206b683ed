// Checks this machine's kernels against sums worked out here. Prints the fastest kernel's name, or fails.
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "../../native/scan.h"

namespace {

std::mt19937 dice(1);

// Extreme rows hold only 127 and -127, where a 16-bit sum comes closest to overflowing.
std::vector<int8_t> Rows(size_t count, size_t dimensions, bool extreme, float scale) {
  std::vector<int8_t> rows(count * dory::RowBytes(dimensions));
  for (auto& value : rows) value = extreme ? (dice() % 8 ? 127 : -127) : static_cast<int>(dice() % 255) - 127;
  for (size_t i = 0; i < count; i++) std::memcpy(&rows[i * dory::RowBytes(dimensions) + dimensions], &scale, 4);
  return rows;
}

bool Agrees(dory::Kernel kernel, size_t count, size_t dimensions, bool extreme) {
  const auto question = Rows(1, dimensions, extreme, 0.5f);
  const auto rows = Rows(count, dimensions, extreme, 0.25f);
  std::vector<uint8_t> reach((count + 7) / 8);
  for (auto& byte : reach) byte = dice();
  std::vector<float> out(count + 1, 7.0f);
  dory::Scan(kernel, question.data(), dimensions, rows.data(), reach.data(), count, out.data());
  for (size_t n = 0; n < count; n++) {
    int64_t dot = 0;
    for (size_t i = 0; i < dimensions; i++) dot += question[i] * rows[n * dory::RowBytes(dimensions) + i];
    if (out[n] != (reach[n / 8] >> (n % 8) & 1 ? dot / 8.0f : 0.0f)) return false;
  }
  return out[count] == 7.0f;
}

}  // namespace

int main() {
  for (const auto kernel : {dory::PlainKernel(), dory::FastestKernel()}) {
    for (const size_t dimensions : {1, 15, 16, 31, 32, 33, 384, 1000}) {
      for (const size_t count : {0, 1, 63, 64, 65, 203}) {
        if (Agrees(kernel, count, dimensions, false) && Agrees(kernel, count, dimensions, true)) continue;
        std::fprintf(stderr, "%s is wrong for %zu rows of %zu dimensions\n", kernel.name, count, dimensions);
        return 1;
      }
    }
  }
  std::puts(dory::FastestKernel().name);
}
