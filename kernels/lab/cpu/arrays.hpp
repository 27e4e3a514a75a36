// The CPU's strategies on a plain array. Each returns how many elements it kept.
#pragma once

#include "inkvis/lab/array.hpp"

namespace inkvis::cpu {

uint64_t keep_serially(const lab::AnyArray& array);
uint64_t keep_by_scan(const lab::AnyArray& array);
/// Leaves the dropped elements behind the kept ones.
uint64_t keep_by_sort(const lab::AnyArray& array);
uint64_t keep_by_atomics(const lab::AnyArray& array);
/// One atomic add for 32 elements.
uint64_t keep_words_by_atomics(const lab::AnyArray& array);
uint64_t keep_by_collating(const lab::AnyArray& array);
uint64_t keep_in_one_pass(const lab::AnyArray& array);

}  // namespace inkvis::cpu
