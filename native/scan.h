#pragma once

#include <cstddef>
#include <cstdint>

namespace dory {

// A row is a vector's int8 components, none of them -128, and then the float that scales them to unit length.
constexpr size_t RowBytes(size_t dimensions) { return dimensions + sizeof(float); }

// The sums are exact integers, so every kernel gives the same bits.
struct Kernel {
  const char* name;
  int32_t (*dot)(const int8_t* a, const int8_t* b, size_t dimensions);
};

Kernel PlainKernel();
Kernel FastestKernel();

// Sets out[i] to the cosine of row i and the question if bit i of the reach is set. Other rows are not read, and get 0.
void Scan(Kernel kernel, const int8_t* question, size_t dimensions, const int8_t* rows, const uint8_t* reach,
          size_t count, float* out);

}  // namespace dory
