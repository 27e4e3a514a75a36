#include "volume/hdf/objects.hpp"

#include <hdf5.h>

#include <mutex>

namespace inkvis::io::hdf {
namespace {

/// Enters the library, and keeps it from printing on this thread or at exit.
std::unique_lock<std::recursive_mutex> enter() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

[[noreturn]] void fail_hdf() { fail_damaged("its HDF5 structure cannot be read"); }

/// Owns an identifier of any kind, under the lock.
class Id {
 public:
  explicit Id(hid_t id) : id_(id) {
    if (id < 0) fail_hdf();
  }
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

bool is_number(hid_t type) {
  return (H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT) && H5Tget_size(type) <= 8;
}

std::vector<double> room_for(hid_t space) {
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (count < 0 || static_cast<uint64_t>(count) > kMaxSteps) fail_hdf();
  return std::vector<double>(count);
}

}  // namespace

Object::Object(int64_t id)
    : id_(new int64_t(id), [](const int64_t* owned) {
        const auto lock = enter();
        H5Idec_ref(*owned);
        delete owned;
      }) {}

Object Object::open_file(const std::string& path) {
  const auto lock = enter();
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  if (file < 0) fail("HDF5 cannot open it, so it is truncated, damaged or still being written; get a fresh copy");
  return Object(file);
}

std::optional<Object> Object::child(const std::string& name) const {
  const auto lock = enter();
  if (H5Lexists(id(), name.c_str(), H5P_DEFAULT) <= 0) return std::nullopt;
  const hid_t found = H5Oopen(id(), name.c_str(), H5P_DEFAULT);
  if (found < 0) fail_hdf();
  return Object(found);
}

std::vector<std::string> Object::children() const {
  const auto lock = enter();
  H5G_info_t info;
  if (H5Gget_info(id(), &info) < 0) fail_hdf();
  std::vector<std::string> names;
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    std::array<char, 1024> name{};
    if (H5Lget_name_by_idx(id(), ".", H5_INDEX_NAME, H5_ITER_INC, i, name.data(), name.size(), H5P_DEFAULT) < 0)
      fail_hdf();
    names.emplace_back(name.data());
  }
  return names;
}

std::vector<double> Object::numbers(const char* attribute) const {
  const auto lock = enter();
  if (H5Aexists(id(), attribute) <= 0) return {};
  const Id found(H5Aopen(id(), attribute, H5P_DEFAULT));
  if (!is_number(Id(H5Aget_type(found)))) return {};
  auto result = room_for(Id(H5Aget_space(found)));
  if (!result.empty() && H5Aread(found, H5T_NATIVE_DOUBLE, result.data()) < 0) fail_hdf();
  return result;
}

std::string Object::text(const char* attribute) const {
  const auto lock = enter();
  if (H5Aexists(id(), attribute) <= 0) return {};
  const Id found(H5Aopen(id(), attribute, H5P_DEFAULT));
  const Id kind(H5Aget_type(found));
  if (H5Tget_class(kind) != H5T_STRING || room_for(Id(H5Aget_space(found))).size() != 1) return {};
  std::string result;
  if (H5Tis_variable_str(kind) > 0) {
    char* held = nullptr;
    if (H5Aread(found, kind, static_cast<void*>(&held)) < 0 || held == nullptr) return {};
    result = held;
    H5free_memory(held);
  } else {
    if (H5Tget_size(kind) > 0xFFFF) fail_hdf();
    result.resize(H5Tget_size(kind));
    if (H5Aread(found, kind, result.data()) < 0) fail_hdf();
  }
  return std::string(trimmed(result));
}

std::optional<Stored> Object::type() const {
  const auto lock = enter();
  if (H5Iget_type(id()) != H5I_DATASET) return std::nullopt;
  const Id kind(H5Dget_type(id()));
  if (!is_number(kind)) return std::nullopt;
  return stored_sized(H5Tget_class(kind) == H5T_FLOAT  ? 'f'
                      : H5Tget_sign(kind) == H5T_SGN_2 ? 'i'
                                                       : 'u',
                      H5Tget_size(kind));
}

std::vector<uint64_t> Object::shape() const {
  const auto lock = enter();
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(Id(H5Dget_space(id())), sizes.data(), nullptr);
  if (rank < 0) fail_hdf();
  return {sizes.begin(), sizes.begin() + rank};
}

bool Object::is_big_endian() const {
  const auto lock = enter();
  return H5Tget_order(Id(H5Dget_type(id()))) == H5T_ORDER_BE;
}

std::vector<double> Object::values() const {
  const auto lock = enter();
  if (!type()) fail_hdf();
  auto result = room_for(Id(H5Dget_space(id())));
  if (!result.empty() && H5Dread(id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, result.data()) < 0) fail_hdf();
  return result;
}

std::optional<uint64_t> Object::plain_start(const std::string& path) const {
  const auto lock = enter();
  // An external link leads into another file.
  std::string holder(path.size() + 2, '\0');
  H5Fget_name(id(), holder.data(), holder.size());
  const haddr_t start = H5Dget_offset(id());
  if (start == HADDR_UNDEF || trimmed(holder) != path || H5Dget_storage_size(id()) == 0) return std::nullopt;
  return start;
}

Object::Chunking Object::chunking() const {
  const auto lock = enter();
  const Id creation(H5Dget_create_plist(id()));
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Pget_layout(creation) == H5D_CHUNKED ? H5Pget_chunk(creation, H5S_MAX_RANK, sizes.data()) : 0;
  std::vector<H5Z_filter_t> filters;
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    filters.push_back(H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
    if (H5Zfilter_avail(filters.back()) <= 0) {
      fail("it needs HDF5 filter {}; set HDF5_PLUGIN_PATH, or run h5repack -f GZIP=4 on it", filters.back());
    }
  }
  const bool shuffled = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
  return {{sizes.begin(), sizes.begin() + std::max(rank, 0)},
          shuffled || filters == std::vector{H5Z_FILTER_DEFLATE},
          shuffled};
}

std::vector<std::byte> Object::stored_chunk(std::span<const uint64_t> start) const {
  const auto lock = enter();
  const std::vector<hsize_t> corner(start.begin(), start.end());
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(id(), corner.data(), &size) < 0 || size == 0) return {};
  std::vector<std::byte> stored(checked_piece(size));
  uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  size_t room = stored.size();
  if (H5Dread_chunk2(id(), H5P_DEFAULT, corner.data(), &skipped_filters, stored.data(), &room) < 0) fail_hdf();
#else
  if (H5Dread_chunk(id(), H5P_DEFAULT, corner.data(), &skipped_filters, stored.data()) < 0) fail_hdf();
#endif
  if (skipped_filters != 0) stored.clear();
  return stored;
}

void Object::read(std::span<const uint64_t> start, std::span<const uint64_t> count, std::byte* out) const {
  const auto lock = enter();
  const std::vector<hsize_t> corner(start.begin(), start.end()), sizes(count.begin(), count.end());
  const Id in_file(H5Dget_space(id()));
  const Id in_memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner.data(), nullptr, sizes.data(), nullptr) < 0 ||
      H5Dread(id(), Id(H5Dget_type(id())), in_memory, in_file, H5P_DEFAULT, out) < 0) {
    fail_damaged("its HDF5 data is corrupt");
  }
}

}  // namespace inkvis::io::hdf
