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
  if (now <= recall_above_) return;
  const std::scoped_lock lock(loans_mutex_);
  for (Loan* loan : loans_) loan->repay();
}

Loan::Loan(MemoryBudget& budget, std::function<void()> give_back)
    : budget_(budget.shared_from_this()), give_back_(std::move(give_back)) {
  const auto lock = hold();
  budget_->loans_.push_back(this);
}

Loan::~Loan() {
  const auto lock = hold();
  repay();
  std::erase(budget_->loans_, this);
}

bool Loan::borrow(uint64_t bytes, uint64_t available) {
  repay();
  const uint64_t wanted = budget_->lent_ + bytes;
  if (wanted > available / 2) return false;
  bytes_ = bytes;
  budget_->lent_ = wanted;
  // Half of the rest is left for what the budget does not see, such as other programs.
  budget_->recall_above_ = budget_->used() + (available - wanted) / 2;
  return true;
}

void Loan::repay() {
  if (bytes_ == 0) return;
  give_back_();
  budget_->lent_ -= std::exchange(bytes_, 0);
  if (budget_->lent_ == 0) budget_->recall_above_ = kNoLimit;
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
