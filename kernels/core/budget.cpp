#include "inkvis/core/budget.hpp"

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

uint64_t beyond(uint64_t amount, uint64_t bound) { return amount > bound ? amount - bound : 0; }

}  // namespace

uint64_t MemoryBudget::used() const { return data_ + beyond(overhead_, kFreeOverhead); }

uint64_t MemoryBudget::left() const { return beyond(limit_, used()); }

void MemoryBudget::take(uint64_t bytes, Use use) {
  if (use == Use::overhead) overhead_ += bytes;
  for (uint64_t before = data_; use == Use::data;) {
    const uint64_t taken = before + beyond(overhead_, kFreeOverhead);
    if (beyond(bytes, beyond(limit_, taken)) + beyond(taken, limit_) > kSlack) {
      const uint64_t room = beyond(limit_, taken);
      throw TooLarge(describe_bytes(bytes) + " more is needed, and the memory limit leaves " + describe_bytes(room),
                     {Shortage::Kind::budget, bytes, room});
    }
    if (data_.compare_exchange_weak(before, before + bytes)) break;
  }
  const uint64_t now = used();
  for (uint64_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) {
  }
}

void BudgetShare::reset(uint64_t bytes) {
  clear();
  if (!budget_ || bytes == 0) return;
  budget_->take(bytes, use_);
  bytes_ = bytes;
}

void BudgetShare::clear() noexcept {
  if (bytes_ != 0) budget_->give_back(std::exchange(bytes_, 0), use_);
}

}  // namespace inkvis
