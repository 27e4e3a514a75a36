#include "volume/io/encodings.hpp"

#include <charconv>
#include <limits>
#include <utility>

#include "volume/io/numbers.hpp"
#include "volume/io/scanner.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kChunkBytes = size_t{32} << 10;

/// A stream that decodes its text a chunk at a time.
class ChunkedStream : public Stream {
 public:
  void verify() final {}

 protected:
  /// Replaces `chunk` with the next bytes, of which `wanted` are needed, or with none at the end.
  virtual void decode(std::string& chunk, size_t wanted) = 0;
  virtual void rewind() = 0;

 private:
  size_t produce(std::span<std::byte> out) final {
    size_t done = 0;
    while (done < out.size()) {
      if (used_ == chunk_.size()) {
        used_ = 0;
        decode(chunk_, std::min(out.size() - done, kChunkBytes));
        if (chunk_.empty()) break;
      }
      const size_t count = std::min(out.size() - done, chunk_.size() - used_);
      memcpy(&out[done], &chunk_[used_], count);
      used_ += count;
      done += count;
    }
    return done;
  }
  void restart() final {
    used_ = chunk_.size();
    rewind();
  }

  std::string chunk_;
  size_t used_ = 0;
};

/// Takes one number off the front of `words`, which is usually all of it.
template <class T>
T take_sample(std::string_view& words, Stored type) {
  T value{};
  const auto [stop, error] = std::from_chars(words.begin(), words.end(), value);
  if (error == std::errc{} && stop == words.end()) {
    words = {};
    return value;
  }
  const std::string_view word = take_touching_number(words);
  const double real = real_of(word, "the data");
  if constexpr (std::is_integral_v<T>) {
    const double beyond = std::ldexp(1.0, std::numeric_limits<T>::digits);
    if (real != std::trunc(real) || real < static_cast<double>(std::numeric_limits<T>::min()) || real >= beyond) {
      fail("the value {} does not fit the type {}; correct the type in the header", quote(word), name_of(type));
    }
  }
  return static_cast<T>(real);
}

class Numbers final : public ChunkedStream {
 public:
  Numbers(BytesPointer text, Stored type) : text_(std::move(text)), scanner_(*text_), type_(type) {}

  uint64_t capacity() const override { return product({text_->capacity() / 2 + 1, size_of(type_)}); }

 private:
  /// Empty at the end, which in XML is the next tag.
  std::string_view next_number() {
    std::string_view word = ended_ ? "" : scanner_.word();
    if (word.empty() || is_digit(word.back())) return word;
    if (const size_t tag = word.find('<'); tag != std::string_view::npos) {
      ended_ = true;
      return word.substr(0, tag);
    }
    if (word.size() > 1 && word.ends_with(',')) word.remove_suffix(1);
    return word;
  }

  void decode(std::string& chunk, size_t wanted) override {
    visit_type(widened(type_), [&]<class T>(T) {
      if (type_ == Stored::int64) return decode_as<int64_t>(chunk, wanted);
      if (type_ == Stored::uint64) return decode_as<uint64_t>(chunk, wanted);
      decode_as<T>(chunk, wanted);
    });
  }

  template <class T>
  void decode_as(std::string& chunk, size_t wanted) {
    chunk.resize(wanted + sizeof(T));
    size_t size = 0;
    for (; size < wanted; size += sizeof(T)) {
      if (unread_.empty()) unread_ = next_number();
      if (unread_.empty()) break;
      const T value = take_sample<T>(unread_, type_);
      memcpy(&chunk[size], &value, sizeof value);
    }
    chunk.resize(size);
  }

  void rewind() override {
    scanner_.seek(start_);
    unread_ = {};
    ended_ = false;
  }

  BytesPointer text_;
  Scanner scanner_;
  uint64_t start_ = scanner_.offset();
  Stored type_;
  /// What is left of the scanner's last word.
  std::string_view unread_;
  bool ended_ = false;
};

class Fractions final : public ChunkedStream {
 public:
  explicit Fractions(BytesPointer floats) : floats_(std::move(floats)) {}

  uint64_t capacity() const override { return floats_->capacity() / sizeof(float); }

 private:
  void decode(std::string& chunk, size_t wanted) override {
    const std::string floats = floats_->read_text(consumed_, wanted * sizeof(float));
    consumed_ += floats.size();
    chunk.resize(floats.size() / sizeof(float));
    for (size_t i = 0; i < chunk.size(); ++i) {
      const auto fraction = value_at<float>(&floats[i * sizeof(float)]);
      if (!(fraction >= 0 && fraction <= 1)) fail_damaged("a colour is {:g}, which is not from 0 to 1", fraction);
      chunk[i] = static_cast<char>(std::lround(fraction * 255));
    }
  }

  void rewind() override { consumed_ = 0; }

  BytesPointer floats_;
  uint64_t consumed_ = 0;
};

constexpr int16_t kIgnored = -1, kPadding = -2, kNotInAlphabet = -3;
using Alphabet = std::array<int16_t, 256>;

constexpr Alphabet alphabet_of(std::initializer_list<std::string_view> spellings) {
  Alphabet values{};
  for (size_t c = 0; c < values.size(); ++c) values[c] = is_space(static_cast<char>(c)) ? kIgnored : kNotInAlphabet;
  values['='] = kPadding;
  for (const std::string_view digits : spellings) {
    for (size_t i = 0; i < digits.size(); ++i) values[static_cast<uint8_t>(digits[i])] = static_cast<int16_t>(i);
  }
  return values;
}

constexpr Alphabet kHex = alphabet_of({"0123456789abcdef", "0123456789ABCDEF"});
constexpr Alphabet kBase64 = alphabet_of({"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"});

/// Text in which each character holds `Bits` bits.
template <int Bits>
class Digits final : public ChunkedStream {
 public:
  Digits(BytesPointer text, const Alphabet& alphabet) : text_(std::move(text)), alphabet_(alphabet) {}

  uint64_t capacity() const override { return (text_->capacity() / 8 + 1) * Bits; }

 private:
  void decode(std::string& chunk, size_t /*wanted*/) override {
    chunk.clear();
    while (chunk.empty() && !state_.ended) {
      chunk = text_->read_text(state_.consumed, kChunkBytes);
      state_.consumed += chunk.size();
      state_.ended = chunk.empty();
      chunk.resize(decode_in_place(chunk));
    }
  }

  size_t decode_in_place(std::span<char> text) {
    const int16_t* const digit_of = alphabet_.data();
    State state = state_;
    size_t size = 0;
    for (size_t i = 0; i < text.size() && !state.ended; ++i) {
      // Four digits at a time, while they make whole bytes.
      for (; state.held == 0 && i + 4 < text.size(); i += 4) {
        int32_t group = 0, any = 0;
        for (size_t k = 0; k < 4; ++k) {
          const int32_t digit = digit_of[static_cast<uint8_t>(text[i + k])];
          group = group * (1 << Bits) + digit;
          any |= digit;
        }
        if (any < 0) break;
        for (int shift = 4 * Bits - 8; shift >= 0; shift -= 8) text[size++] = static_cast<char>(group >> shift);
      }
      const int16_t digit = digit_of[static_cast<uint8_t>(text[i])];
      state.ended = digit == kNotInAlphabet;
      if (digit == kPadding) state.held = 0;
      if (digit < 0) continue;
      state.bits = state.bits << Bits | static_cast<uint32_t>(digit);
      state.held += Bits;
      if (state.held >= 8) {
        state.held -= 8;
        text[size++] = static_cast<char>(state.bits >> state.held);
      }
    }
    state_ = state;
    return size;
  }

  void rewind() override { state_ = {}; }

  struct State {
    uint64_t consumed = 0;
    /// The lowest `held` of `bits` are not yet part of a byte.
    uint32_t bits = 0;
    int held = 0;
    bool ended = false;
  };

  BytesPointer text_;
  const Alphabet& alphabet_;
  State state_;
};

}  // namespace

BytesPointer from_numbers(BytesPointer text, Stored type) {
  if (type == Stored::float16) fail_damaged("float16 values cannot be stored as text");
  return std::make_unique<Numbers>(std::move(text), type);
}

BytesPointer from_fractions(BytesPointer text) {
  return std::make_unique<Fractions>(from_numbers(std::move(text), Stored::float32));
}

BytesPointer from_hex(BytesPointer text) { return std::make_unique<Digits<4>>(std::move(text), kHex); }

BytesPointer from_base64(BytesPointer text) { return std::make_unique<Digits<6>>(std::move(text), kBase64); }

}  // namespace inkvis::io
