// What is wanted, the job that is making it, and the last result.
#pragma once

#include <list>
#include <optional>
#include <utility>

#include "base/job.hpp"

namespace inkvis {

/// For one thread, which never has to wait: a job that is no longer wanted is cancelled and left to stop by itself.
template <class Key, class Value>
class Async {
 public:
  using Work = std::function<Value(Progress&)>;

  /// `wake` is called, on the job's thread, when a job has ended.
  explicit Async(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// Starts `work`, unless `key` is wanted already. So work that failed or was cancelled is not tried again.
  void want(const Key& key, Work work) {
    if (wanted_ == key) return;
    forget();
    wanted_ = key;
    job_ = std::make_unique<Job<Value>>(std::move(work), wake_);
  }

  void cancel() {
    if (!job_) return;
    job_->cancel();
    stopping_.push_back(std::move(job_));
  }

  /// Cancels, drops the result, and wants nothing.
  void forget() {
    cancel();
    wanted_.reset();
    result_.reset();
  }

  /// Takes over what `other` wants and runs.
  void take_over(Async& other) {
    forget();
    wanted_.swap(other.wanted_);
    job_.swap(other.job_);
    result_.swap(other.result_);
  }

  /// Call it often. Returns true once for each job that gave a result, and rethrows once what a job threw.
  bool poll() {
    clear_stopped();
    if (!has_ended()) return false;
    result_ = std::exchange(job_, nullptr)->take();
    return true;
  }

  /// Frees the cancelled jobs that have stopped, and all that they hold. Returns whether none is left.
  bool clear_stopped() {
    stopping_.remove_if([](const auto& job) { return job->ready(); });
    return stopping_.empty();
  }

  const std::optional<Key>& wanted() const { return wanted_; }
  /// Always of what is wanted.
  const std::optional<Value>& result() const { return result_; }
  /// From `want` until `poll` has seen the job's end.
  bool is_running() const { return job_ != nullptr; }
  bool has_ended() const { return job_ && job_->ready(); }
  /// Gives a job that is usually quick a moment to end.
  void wait_a_moment() const {
    if (job_) job_->ready(kMoment);
  }
  /// Of a running job.
  double share() const { return job_->share(); }

 private:
  std::function<void()> wake_;
  std::optional<Key> wanted_;
  std::optional<Value> result_;
  std::unique_ptr<Job<Value>> job_;
  std::list<std::unique_ptr<Job<Value>>> stopping_;
};

}  // namespace inkvis
