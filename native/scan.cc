#include "scan.h"

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace dory {
namespace {

int32_t DotPlain(const int8_t* a, const int8_t* b, size_t dimensions) {
  int32_t sum = 0;
  for (size_t i = 0; i < dimensions; i++) sum += a[i] * b[i];
  return sum;
}

#if defined(__x86_64__)
// maddubs wants one side unsigned, so a's signs move to b. Two products of at most 127 * 127 fit its 16 bits.
__attribute__((target("avx2"))) int32_t DotAvx2(const int8_t* a, const int8_t* b, size_t dimensions) {
  const __m256i ones = _mm256_set1_epi16(1);
  __m256i sums = _mm256_setzero_si256();
  size_t i = 0;
  for (; i + 32 <= dimensions; i += 32) {
    const __m256i x = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(a + i));
    const __m256i y = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b + i));
    const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(x), _mm256_sign_epi8(y, x));
    sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, ones));
  }
  __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
  half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0b01001110));
  half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0b10110001));
  int32_t sum = _mm_cvtsi128_si32(half);
  for (; i < dimensions; i++) sum += a[i] * b[i];
  return sum;
}
#elif defined(__aarch64__)
// Every Apple chip has the dot product instruction, and its compiler enables it. Generic arm64 builds do without.
int32_t DotNeon(const int8_t* a, const int8_t* b, size_t dimensions) {
  int32x4_t sums = vdupq_n_s32(0);
  size_t i = 0;
  for (; i + 16 <= dimensions; i += 16) {
    const int8x16_t x = vld1q_s8(a + i);
    const int8x16_t y = vld1q_s8(b + i);
#ifdef __ARM_FEATURE_DOTPROD
    sums = vdotq_s32(sums, x, y);
#else
    sums = vpadalq_s16(sums, vmlal_high_s8(vmull_s8(vget_low_s8(x), vget_low_s8(y)), x, y));
#endif
  }
  return vaddvq_s32(sums) + DotPlain(a + i, b + i, dimensions - i);
}
#endif

constexpr int kRowsAhead = 8;

// The positions of a bitmap's set bits, in order, and then `count` or more for ever.
class SetBits {
 public:
  SetBits(const uint8_t* bits, size_t count) : bits_(bits), count_(count) {}

  size_t Next() {
    while (word_ == 0) {
      if (end_ >= count_) return count_;
      std::memcpy(&word_, bits_ + end_ / 8, std::min<size_t>(8, (count_ - end_ + 7) / 8));
      end_ += 64;
    }
    const size_t position = end_ - 64 + __builtin_ctzll(word_);
    word_ &= word_ - 1;
    return position;
  }

 private:
  const uint8_t* bits_;
  size_t count_;
  size_t end_ = 0;
  uint64_t word_ = 0;
};

double ScaleOf(const int8_t* row, size_t dimensions) {
  float scale;
  std::memcpy(&scale, row + dimensions, sizeof scale);
  return scale;
}

}  // namespace

Kernel PlainKernel() { return {"plain", DotPlain}; }

Kernel FastestKernel() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") ? Kernel{"avx2", DotAvx2} : PlainKernel();
#elif defined(__aarch64__)
  return {"neon", DotNeon};
#else
  return PlainKernel();
#endif
}

void Scan(Kernel kernel, const int8_t* question, size_t dimensions, const int8_t* rows, const uint8_t* reach,
          size_t count, float* out) {
  const double question_scale = ScaleOf(question, dimensions);
  const size_t row_bytes = RowBytes(dimensions);
  std::memset(out, 0, count * sizeof(float));
  // The scan waits on memory, and the processor cannot guess the rows of a scattered reach. A second walk of the
  // bitmap runs ahead and asks for them.
  SetBits rows_due(reach, count), rows_ahead(reach, count);
  for (int i = 0; i < kRowsAhead; i++) rows_ahead.Next();
  for (size_t i = rows_due.Next(); i < count; i = rows_due.Next()) {
    if (const size_t ahead = rows_ahead.Next(); ahead < count) {
      for (size_t byte = 0; byte < row_bytes; byte += 64) __builtin_prefetch(rows + ahead * row_bytes + byte);
    }
    const int8_t* row = rows + i * row_bytes;
    out[i] = static_cast<float>(kernel.dot(question, row, dimensions) * ScaleOf(row, dimensions) * question_scale);
  }
}

}  // namespace dory
