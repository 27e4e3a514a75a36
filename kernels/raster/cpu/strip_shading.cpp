#include "inkvis/raster/cpu/strip_shading.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "inkvis/raster/pixel.hpp"

namespace inkvis::raster {
namespace {

/// Points of the picture at which one triangle is to be shaded.
struct Batch {
  static constexpr int kPoints = 32;

  uint32_t triangle = UINT32_MAX;
  int size = 0;
  Facet facet{};
  float xs[kPoints]{}, ys[kPoints]{}, shares[kPoints]{};
  Colour* pixels[kPoints]{};
};

template <int kLanes>
[[gnu::always_inline]] inline void shade_in_lanes(const Shader& shader, const Batch& batch) {
  float channels[3][Batch::kPoints];
  const auto shade_point = [&](int i, bool by_value) __attribute__((always_inline)) {
    const Float3 colour = shader.shade(batch.facet, batch.xs[i], batch.ys[i], by_value);
    for (int channel = 0; channel < 3; ++channel) channels[channel][i] = colour[channel];
  };
  if (shader.colouring == Colouring::by_value) {
    for (int i = 0; i < batch.size; ++i) shade_point(i, true);
  } else {
    for (int i = 0; i < divide_up(batch.size, kLanes) * kLanes; ++i) shade_point(i, false);
  }
  for (int i = 0; i < batch.size; ++i)
    *batch.pixels[i] = *batch.pixels[i] + Colour{{channels[0][i], channels[1][i], channels[2][i]}, 1} * batch.shares[i];
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void shade_with_avx2(const Shader& shader, const Batch& batch) {
  shade_in_lanes<8>(shader, batch);
}
#endif

void shade_batch(const Shader& shader, const Batch& batch) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return shade_with_avx2(shader, batch);
#endif
  shade_in_lanes<4>(shader, batch);
}

/// Collects the points at which each triangle is to be shaded, so that it is set up once and they are shaded in
/// vectors.
class ShadingQueue {
 public:
  explicit ShadingQueue(const Shader& shader) : shader_(shader) {}

  /// By the next `flush`, `pixel` will have that share of the triangle's colour added.
  [[gnu::always_inline]] void add(uint32_t triangle, float x, float y, float share, Colour& pixel) {
    Batch& batch = batches_[triangle * 0x9e3779b9U >> (32 - kBatchBits)];
    if (batch.triangle != triangle || batch.size == Batch::kPoints) restart(batch, triangle);
    const int place = batch.size++;
    batch.xs[place] = x;
    batch.ys[place] = y;
    batch.shares[place] = share;
    batch.pixels[place] = &pixel;
  }

  void flush() {
    for (Batch& batch : batches_) restart(batch, batch.triangle);
  }

 private:
  static constexpr int kBatchBits = 6;

  [[gnu::noinline]] void restart(Batch& batch, uint32_t triangle) const {
    if (batch.size > 0) shade_batch(shader_, batch);
    batch.size = 0;
    if (std::exchange(batch.triangle, triangle) != triangle) batch.facet = shader_.facet(triangle);
  }

  const Shader& shader_;
  Batch batches_[1 << kBatchBits];
};

class StripShader {
 public:
  StripShader(const Shader& shader, const StripSamples& visible, const Film& film)
      : shader_(shader),
        fragments_(visible.fragments.data()),
        film_(film),
        front_(film.front != nullptr ? film.front : film.colours),
        queue_(shader) {}

  /// Leaves these pixels as they are where nothing is seen.
  void clear(size_t first, size_t count) const {
    std::fill_n(film_.colours + first, count, Colour{});
    if (film_.front != nullptr) std::fill_n(film_.front + first, count, Colour{});
    std::fill_n(film_.depths + first, count, INFINITY);
    if (film_.sheets.counts != nullptr) std::fill_n(film_.sheets.counts + first, count, 0);
    if (film_.ids == nullptr) return;
    std::fill_n(film_.ids + first, count, Film::kNoSurface);
    std::fill_n(film_.normals + first, count, pack_direction(shader_.cut_normal));
  }

  /// For a pixel that has been cleared. `head` starts its fragments.
  void shade(const PixelSamples& samples, uint32_t head) {
    const bool is_cut =
        shader_.cut.points != nullptr && shader_.cut.points[samples.pixel].normal != Cut::kNothingInPixel;
    if (is_cut || (head != Fragment::kNone && film_.is_layer)) return shade_by_samples(samples, head);
    if (samples.keys[0] != 0 || film_.is_layer) describe_pixel(shader_, samples, Cut::kNothing, film_);
    float shares[kSamples] = {kSampleShare, kSampleShare, kSampleShare, kSampleShare};
    if (head != Fragment::kNone && !blend_by_pairs(samples, head, shares)) return shade_by_samples(samples, head);
    add_opaque(samples, shares);
  }

  void finish() { queue_.flush(); }

 private:
  /// A fragment is dimmed by each one in front of it, which needs no sorting and serves all four samples at once.
  /// Returns false, with nothing done, if there are too many pairs.
  bool blend_by_pairs(const PixelSamples& samples, uint32_t head, float (&shares)[kSamples]) {
    constexpr int kMostFragments = 32;
    constexpr SampleLanes kNone{}, kAll = kNone + 1;
    SampleLanes nearness[kMostFragments], clear[kMostFragments], seen[kMostFragments], left = kAll * kSampleShare;
    uint32_t triangles[kMostFragments];
    int count = 0;
    for (uint32_t at = head; at != Fragment::kNone; at = fragments_[at].next, ++count) {
      if (count == kMostFragments) return false;
      const uint32_t triangle = triangles[count] = fragments_[at].triangle;
      SampleLanes own;
      std::memcpy(&own, fragments_[at].nearness, sizeof own);
      const SampleLanes opacity =
          own > 0 ? kAll * shader_.surfaces.all[shader_.surfaces.owner_of(triangle)].opacity : kNone;
      SampleLanes share = opacity * kSampleShare;
      for (int other = 0; other < count; ++other) {
        const auto is_nearer = triangle > triangles[other] ? own >= nearness[other] : own > nearness[other];
        seen[other] *= is_nearer ? 1 - opacity : kAll;
        share *= is_nearer ? kAll : clear[other];
      }
      nearness[count] = own;
      clear[count] = 1 - opacity;
      seen[count] = share;
      left *= 1 - opacity;
    }
    for (int i = 0; i < count; ++i) {
      const int first = nearness[i][0] > 0 ? 0 : nearness[i][1] > 0 ? 1 : nearness[i][2] > 0 ? 2 : 3;
      const float share = (seen[i][0] + seen[i][1]) + (seen[i][2] + seen[i][3]);
      if (share > kUnseen * kSampleShare)
        queue_.add(triangles[i], samples.x(first), samples.y(first), share, front_[samples.pixel]);
    }
    std::memcpy(shares, &left, sizeof left);
    return true;
  }

  /// As a GPU does it, with a list for each sample.
  [[gnu::noinline]] void shade_by_samples(const PixelSamples& pixel, uint32_t head) {
    uint32_t heads[kSamples] = {Fragment::kNone, Fragment::kNone, Fragment::kNone, Fragment::kNone};
    lists_.clear();
    for (uint32_t at = head; at != Fragment::kNone; at = fragments_[at].next) {
      for (int i = 0; i < kSamples; ++i) {
        const float nearness = fragments_[at].nearness[i];
        const auto place = static_cast<uint32_t>(lists_.size());
        if (nearness > 0) lists_.push_back({nearness, fragments_[at].triangle, std::exchange(heads[i], place)});
      }
    }
    const PixelSamples samples{pixel.column, pixel.first_row, pixel.pixel, pixel.keys, heads, lists_.data()};
    CutPixel cut = cut_in(shader_, samples, film_.is_layer);
    describe_pixel(shader_, samples, cut.first_seen, film_);
    film_.colours[samples.pixel] = cut.back;
    FrontOfPixel front(shader_, film_, samples.pixel, cut.front, front_[samples.pixel]);
    for (int i = 0; i < kSamples; ++i) {
      if (heads[i] == Fragment::kNone || cut.shares[i] == 0) continue;
      cut.shares[i] *=
          blend_layers(shader_.surfaces, lists_.data(), heads[i], [&](uint64_t key, int layer, float share) {
            queue_.add(static_cast<uint32_t>(key), samples.x(i), samples.y(i), share * cut.shares[i],
                       front.at(layer, key));
          });
    }
    front.finish();
    add_opaque(samples, cut.shares);
  }

  [[gnu::always_inline]] void add_opaque(const PixelSamples& samples, const float (&shares)[kSamples]) {
    const uint64_t* keys = samples.keys;
    if ((keys[0] | keys[1] | keys[2] | keys[3]) == 0) return;
    Colour& pixel = film_.colours[samples.pixel];
    const bool is_one_triangle =
        static_cast<uint32_t>((keys[0] ^ keys[1]) | (keys[0] ^ keys[2]) | (keys[0] ^ keys[3])) == 0 &&
        lesser(lesser(keys[0], keys[1]), lesser(keys[2], keys[3])) != 0;
    if (!is_one_triangle) {
      return group_samples(
          keys, shares, samples.column, samples.first_row,
          [&](uint32_t triangle, float x, float y, float share) { queue_.add(triangle, x, y, share, pixel); });
    }
    const auto middle = [](int pixels) { return (static_cast<float>(pixels) + 0.5F) * kSubpixels; };
    queue_.add(static_cast<uint32_t>(keys[0]), middle(samples.column), middle(samples.first_row / kSamples),
               shares[0] + shares[1] + shares[2] + shares[3], pixel);
  }

  const Shader& shader_;
  const PixelFragment* fragments_;
  Film film_;
  Colour* front_;
  ShadingQueue queue_;
  std::vector<Fragment> lists_;
};

}  // namespace

void shade_strip(const Shader& shader, const Strip& strip, const StripSamples& visible, const Film& film) {
  StripShader pixels(shader, visible, film);
  const size_t first_pixel = static_cast<size_t>(strip.rows.first / kSamples) * strip.width;
  pixels.clear(first_pixel, visible.keys.size() / kSamples);
  // A whole row has more triangles than the queue holds, so each would be set up again in every row.
  constexpr int kBlockColumns = 32;
  for (int left = 0; left < strip.width; left += kBlockColumns) {
    for (int first_row = strip.rows.first; first_row < strip.rows.end; first_row += kSamples) {
      size_t pixel = static_cast<size_t>((first_row - strip.rows.first) / kSamples) * strip.width + left;
      for (int column = left; column < lesser(left + kBlockColumns, strip.width); ++column, ++pixel) {
        const uint64_t* keys = &visible.keys[pixel * kSamples];
        const uint32_t head = visible.heads.empty() ? Fragment::kNone : visible.heads[pixel];
        if ((keys[0] | keys[1] | keys[2] | keys[3]) != 0 || head != Fragment::kNone || shader.cut.points != nullptr)
          pixels.shade({column, first_row, first_pixel + pixel, keys}, head);
      }
    }
  }
  pixels.finish();
}

}  // namespace inkvis::raster
