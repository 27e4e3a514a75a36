// The race on a plain array.
#include "inkvis/lab/made_array.hpp"
#include "inkvis/lab/rivals.hpp"
#include "lab/trial.hpp"

namespace inkvis {
namespace {

class ArrayTrial final : public Trial {
 public:
  explicit ArrayTrial(Device& device) : device_(device) {}

  std::vector<StrategyInfo> entrants() const override { return lab::array_strategies(device_.on_gpu()); }

  LevelResults prepare(const RaceSubject& subject) override {
    selector_.reset();
    const ArrayRecipe& recipe = subject.array;
    made_.emplace(device_, recipe);
    return {recipe.share, static_cast<double>(made_->kept()) / static_cast<double>(std::max<uint64_t>(recipe.size, 1))};
  }

  bool verify(StrategyResult& entry) override {
    const lab::AnyArray& array = made_->array();
    selector_ = lab::make_array_selector(device_, entry.strategy.name);
    entry.scratch_bytes = selector_->prepare(array);
    made_->spoil_output(device_);
    const int launches = device_.launches();
    const int waits = device_.host_waits();
    entry.active = selector_->select(array);
    entry.launches = device_.launches() - launches;
    entry.host_waits = device_.host_waits() - waits;
    entry.floor_bytes = (array.size + made_->kept()) * array.width;
    return made_->matches(device_, entry.active, entry.strategy.ordering);
  }

  StageTimes time() override {
    return {.select = device_.milliseconds([&] { selector_->select(made_->array()); })};
  }

 private:
  Device& device_;
  std::optional<lab::MadeArray> made_;
  std::unique_ptr<lab::ArraySelector> selector_;
};

}  // namespace

std::unique_ptr<Trial> make_array_trial(Device& device) { return std::make_unique<ArrayTrial>(device); }

}  // namespace inkvis
