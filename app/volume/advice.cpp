#include "volume/advice.hpp"

namespace inkvis {

Advice Advice::give(LoadOption option, std::string after) {
  return {.kind = Kind::give, .options = {option}, .after = std::move(after)};
}

Advice Advice::offer(LoadOption option, std::string effect) {
  return {.kind = Kind::offer, .options = {option}, .after = std::move(effect)};
}

Note::Note(std::string sentence, const Advice& step)
    : text(std::move(sentence)), advice(std::make_shared<const Advice>(step)) {}

NeedsOptions::NeedsOptions(const std::string& cause, std::initializer_list<Advice> advice)
    : Error(cause), advice_(std::make_shared<const std::vector<Advice>>(advice)) {}

}  // namespace inkvis
