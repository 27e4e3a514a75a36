#include "python/worker.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include <algorithm>

#include "inkvis/analysis/pack.hpp"
#include "inkvis/core/assert.hpp"

#if INKVIS_WITH_CUDA
#include "inkvis/core/cuda_guest.hpp"
#endif

namespace inkvis::python {
namespace {

constexpr size_t kMostIdleWorkers = 8;
/// A worker with more scratch memory than this is not kept.
constexpr uint64_t kMostIdleBytes = uint64_t{1} << 30;

struct Process {
  std::vector<std::unique_ptr<Worker>> idle;
  std::atomic<bool> has_worked = false, has_started_cuda = false;
  bool has_inherited_cuda = false;
};

Process& process() {
  static auto* const kProcess = new Process;  // CUDA may be gone by the time that it would be destroyed.
  return *kProcess;
}

std::unique_ptr<Device> start_gpu(int ordinal) {
  if (ordinal == kHost) return nullptr;
  if (process().has_inherited_cuda)
    throw Error("this process was forked after CUDA had started; start it with multiprocessing's \"spawn\" method");
  std::unique_ptr<Device> gpu = make_cuda_device(ordinal);
  process().has_started_cuda = true;
  return gpu;
}

/// Of that place. Only work that has ended may have used what is released to it.
Memory quick_memory([[maybe_unused]] int place) {
#if INKVIS_WITH_CUDA
  if (place != kHost) return cuda::pooled_memory(place);
#endif
  return host_memory();
}

}  // namespace

Worker::Worker(int ordinal, int threads)
    : ordinal_(ordinal),
      threads_(threads),
      cpu_(make_cpu_device(std::min(threads, tbb::info::default_concurrency()))),
      gpu_(start_gpu(ordinal)),
      extractor_(device()) {
  assertions_throw = true;
  process().has_worked = true;
  if (gpu_) copier_.emplace(*gpu_, *cpu_);
}

uintptr_t Worker::stream() const {
#if INKVIS_WITH_CUDA
  if (gpu_) return reinterpret_cast<uintptr_t>(gpu_->queue()->stream());
#endif
  return 0;
}

void Worker::copy(void* to, int to_place, const void* from, int from_place, size_t bytes) {
  if (to_place == kHost && from_place == kHost) return cpu_->copy(to, from, bytes);
  INKVIS_ASSERT(copier_.has_value());
  if (from_place == kHost) return copier_->upload(to, from, bytes);
  to_place == kHost ? copier_->download(to, from, bytes) : gpu_->copy(to, from, bytes);
}

void Worker::copy(MeshBuffers& to, int to_place, const MeshSpan& from, int from_place) {
  const MeshSpan room = to.reserve(from.size);
  copy(room.vertices, to_place, from.vertices, from_place, from.size.vertices * sizeof(Vertex));
  copy(room.indices, to_place, from.indices, from_place, 3 * from.size.triangles * sizeof(uint32_t));
}

Array Worker::bring(const Array& array) {
  if (!gpu_ || array.device != kHost) return packed_on(device(), array);
  const Array packed = packed_on(*cpu_, array);
  Buffer samples(sample_count(array.extent) * size_of(array.type), gpu_->memory());
  copy(samples.data(), ordinal_, packed.data, kHost, samples.size());
  return Array::owning(std::move(samples), array.type, array.extent, ordinal_);
}

Mesh Worker::copy_of(const Mesh& mesh, bool on_host) {
  const Device& owner = on_host ? *cpu_ : device();
  const int place = owner.info().ordinal;
  auto buffers = std::make_unique<MeshBuffers>(place == kHost ? host_memory() : owner.memory());
  copy(*buffers, place, mesh.span(), mesh.device());
  return {mesh.geometry, mesh.box, owner, std::move(buffers), mesh.span().size};
}

Mesh Worker::extract(const Volume& volume, SurfaceRequest request) {
  request.strategy = kOrderedStrategy;
  auto buffers = std::make_unique<MeshBuffers>(quick_memory(ordinal_));
  // A GPU learns the size only at the end, and emits again if there was too little room.
  if (gpu_) buffers->reserve({with_headroom(last_size_.vertices), with_headroom(last_size_.triangles)});
  const MeshSize size = extract_into(*buffers, extractor_, volume, request).size;
  last_size_ = size;
  const bool is_wasteful = buffers->room().size.bytes() > 2 * size.bytes();
  Mesh mesh(volume.info.geometry, request.box(volume.info.extent), device(), std::move(buffers), size);
  return is_wasteful ? copy_of(mesh, false) : std::move(mesh);
}

Outlet::Outlet(Worker& worker, Wanted wanted)
    : worker_(worker),
      wanted_(wanted),
      detour_(wanted.place != worker.device().info().ordinal ? wanted.bytes : 0, worker.device().memory()) {}

void Outlet::deliver() {
  if (detour_.size() != 0)
    worker_.copy(wanted_.data, wanted_.place, detour_.data(), worker_.device().info().ordinal, wanted_.bytes);
}

std::shared_ptr<void> keep_current_device([[maybe_unused]] int place) {
#if INKVIS_WITH_CUDA
  if (place != kHost) return std::make_shared<cuda::KeptContext>();
#endif
  return nullptr;
}

std::unique_ptr<Worker> take_idle_worker(int ordinal, int threads) {
  auto& idle = process().idle;
  const auto found = std::find_if(idle.rbegin(), idle.rend(), [&](auto& one) { return one->is_for(ordinal, threads); });
  if (found == idle.rend()) return nullptr;
  std::unique_ptr<Worker> worker = std::move(*found);
  idle.erase(std::next(found).base());
  return worker;
}

void keep_idle(std::unique_ptr<Worker> worker) {
  if (worker->device().budget().used() > kMostIdleBytes) return;
  auto& idle = process().idle;
  if (idle.size() == kMostIdleWorkers) idle.erase(idle.begin());
  idle.push_back(std::move(worker));
}

void release_idle() {
  process().idle.clear();
#if INKVIS_WITH_CUDA
  if (process().has_started_cuda && !process().has_inherited_cuda) cuda::trim_pools();
#endif
}

void prepare_to_fork() {
  if (!process().has_worked.exchange(false)) return;
  process().idle.clear();
  // It fails while another thread uses TBB. The child then has to do without further threads.
  tbb::task_scheduler_handle handle{tbb::attach{}};
  tbb::finalize(handle, std::nothrow);
}

void note_fork_in_child() { process().has_inherited_cuda = process().has_started_cuda; }

}  // namespace inkvis::python
