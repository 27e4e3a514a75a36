// One count of a device's memory, shared by all that allocate there, on any thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace inkvis {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

class Loan;

/// Make it with std::make_shared.
class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
 public:
  enum class Use {
    /// What grows with the volume or the mesh. It is refused when the budget is spent.
    data,
    /// Pictures and tables of a fixed size. It is never refused, and what passes kFreeOverhead leaves less for data.
    overhead
  };

  /// So that a small limit still allows a picture.
  static constexpr uint64_t kFreeOverhead = 64 << 20;
  /// Plans go by estimates, which leave out small tables. Data may pass the limit by this much.
  static constexpr uint64_t kSlack = 4 << 20;

  explicit MemoryBudget(uint64_t limit = kNoLimit) : limit_(limit) {}

  uint64_t limit() const { return limit_; }
  /// What counts against the limit.
  uint64_t used() const;
  uint64_t left() const;
  /// The most that `used` has been.
  uint64_t peak() const { return peak_; }
  /// What loans hold. It is not in `used`, since it comes back before it is missed.
  uint64_t lent() const { return lent_; }

 private:
  friend class BudgetShare;
  friend class Loan;

  void take(uint64_t bytes, Use use);
  void give_back(uint64_t bytes, Use use) noexcept { (use == Use::data ? data_ : overhead_) -= bytes; }

  uint64_t limit_;
  std::atomic<uint64_t> data_ = 0;
  std::atomic<uint64_t> overhead_ = 0;
  std::atomic<uint64_t> peak_ = 0;
  std::atomic<uint64_t> lent_ = 0;
  /// All loans are recalled when `used` passes it.
  std::atomic<uint64_t> recall_above_ = kNoLimit;
  std::mutex loans_mutex_;
  std::vector<Loan*> loans_;
};

/// Memory that nothing else needs yet, for a copy that only saves time. Any thread that allocates may recall it.
class Loan {
 public:
  /// `give_back` frees the memory.
  Loan(MemoryBudget& budget, std::function<void()> give_back);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  /// Keeps the loan from being recalled. Hold it for the two calls below and to use the memory, and take no share of
  /// the budget meanwhile.
  std::unique_lock<std::mutex> hold() const { return std::unique_lock(budget_->loans_mutex_); }
  /// Returns whether so much can be spared out of `available`, which includes what is lent already.
  bool borrow(uint64_t bytes, uint64_t available);
  void repay();

 private:
  std::shared_ptr<MemoryBudget> budget_;
  std::function<void()> give_back_;
  uint64_t bytes_ = 0;
};

/// A share of a budget, until it is destroyed. Every Buffer has one; take one yourself for memory that OpenGL owns.
class BudgetShare {
 public:
  /// Without a budget it counts nothing.
  explicit BudgetShare(MemoryBudget* budget = nullptr, MemoryBudget::Use use = MemoryBudget::Use::data)
      : budget_(budget != nullptr ? budget->shared_from_this() : nullptr), use_(use) {}
  /// `other` keeps its budget, with no share of it.
  BudgetShare(BudgetShare&& other) noexcept
      : budget_(other.budget_),  // NOLINT(performance-move-constructor-init)
        use_(other.use_),
        bytes_(std::exchange(other.bytes_, 0)) {}
  BudgetShare& operator=(BudgetShare&& other) noexcept {
    budget_.swap(other.budget_);
    std::swap(use_, other.use_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~BudgetShare() { clear(); }

  /// Gives back what it holds, and takes `bytes`. Throws TooLarge, and then holds nothing.
  void reset(uint64_t bytes);
  void clear() noexcept;

 private:
  std::shared_ptr<MemoryBudget> budget_;
  MemoryBudget::Use use_;
  uint64_t bytes_ = 0;
};

}  // namespace inkvis
