// What one call from Python works with, and the idle ones that are kept so that the next call starts at once.
#pragma once

#include "engine/mesh.hpp"
#include "inkvis/device/staged_copier.hpp"

namespace inkvis::python {

/// For one thread at a time. Every member returns when its work is done.
class Worker {
 public:
  /// `ordinal` may be kHost, and `threads` of 0 uses every core. Throws Error, with the reason, if the GPU cannot be
  /// used.
  Worker(int ordinal, int threads);

  bool is_for(int ordinal, int threads) const { return ordinal == ordinal_ && threads == threads_; }
  Device& device() const { return gpu_ ? *gpu_ : *cpu_; }
  Device& cpu() const { return *cpu_; }
  /// Its cudaStream_t, or 0 on the CPU.
  uintptr_t stream() const;

  /// Each place is an ordinal or kHost. One of the two is the device's, or both are the host.
  void copy(void* to, int to_place, const void* from, int from_place, size_t bytes);
  /// Into room that it reserves in `to`.
  void copy(MeshBuffers& to, int to_place, const MeshSpan& from, int from_place);
  /// The same samples, packed and on the device. They are copied only if they are not so already.
  Array bring(const Array& array);
  /// In the device's memory, or else in the host's.
  Mesh copy_of(const Mesh& mesh, bool on_host);
  /// In the canonical order, and without the hidden cells.
  Mesh extract(const Volume& volume, SurfaceRequest request);

 private:
  int ordinal_, threads_;
  std::unique_ptr<Device> cpu_, gpu_;
  std::optional<StagedCopier> copier_;
  SurfaceExtractor extractor_;
  MeshSize last_size_;
};

/// Room for a result that is wanted at some place, while it is written on a worker's device.
class Outlet {
 public:
  /// `data` is null if the result is not wanted.
  struct Wanted {
    void* data = nullptr;
    size_t bytes = 0;
    int place = kHost;
  };

  Outlet(Worker& worker, Wanted wanted);

  template <class T>
  T* as() const {
    return static_cast<T*>(detour_.size() != 0 ? detour_.data() : wanted_.data);
  }
  /// Once the work that writes it is enqueued. If it is written in place, that is all.
  void deliver();

 private:
  Worker& worker_;
  Wanted wanted_;
  Buffer detour_;
};

/// For work at that place. When the result is dropped, the thread's current GPU becomes what it is now.
std::shared_ptr<void> keep_current_device(int place);

/// The interpreter's lock guards these. The first gives null if none is idle.
std::unique_ptr<Worker> take_idle_worker(int ordinal, int threads);
void keep_idle(std::unique_ptr<Worker> worker);
/// Frees all that is kept between calls.
void release_idle();
/// Ends the threads that wait for work, so that both processes can start their own.
void prepare_to_fork();
void note_fork_in_child();

}  // namespace inkvis::python
