// Puts the films of layers together where depth plays no part. On a GPU these only enqueue their work.
#pragma once

#include "inkvis/film/film.hpp"

namespace inkvis {

/// Whole rows of a film.
struct FilmRows {
  int first = 0;
  int count = INT32_MAX;
};

/// Lays `top` over `film`, which has its size, or adds it. Both are done to the colours as they are shown, which is how
/// microscopists' tools merge channels: half red and half red make full red. The nearer depth is kept.
void lay_over(Device& device, const Film& top, bool adds, const Film& film, FilmRows rows = {});

/// Adds a later sample to the exposures of `sum`, whose depths stay those of the first.
void expose(Device& device, const Film& sample, const Film& sum, FilmRows rows = {});

}  // namespace inkvis
