// The stages of the CUDA chain. Each only enqueues work.
#pragma once

#include "inkvis/compaction.cuh"
#include "inkvis/core/cuda.hpp"
#include "inkvis/surface/cuda/selection.cuh"
#include "inkvis/surface/request.hpp"

namespace inkvis::cuda {

/// Reads every sample once, and writes the plane's bits.
void classify(const VolumeView& volume, const StoredLevel& level, const Selection& selection, Queue& queue);

/// Writes the same bits, reading only the bricks that the level passes through.
void classify_with_index(const VolumeView& volume, const StoredLevel& level, const BrickIndex& index,
                         const Selection& selection, Queue& queue);

/// Words after the plane's last that selection reads, and ignores.
uint32_t selection_overhang(const surface::BitPlane& plane);

/// One kernel writes the list, its groups' first triangles, the words' first vertices and the counts.
void select_in_kernel(const Selection& selection, compaction::Order order, Queue& queue,
                      compaction::Compactor& compactor);

/// Writes nothing unless both the list and the mesh fit. `cases` is in device memory.
void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection,
          const surface::CaseTable* cases, const MeshSpan& mesh, Queue& queue);

/// Appends the caps. `shell_vertices` has room for one entry per sample of the box's shell.
void emit_caps(Int3 offset, const Selection& selection, uint32_t* shell_vertices, const MeshSpan& mesh, Queue& queue,
               compaction::Compactor& compactor);

}  // namespace inkvis::cuda
