#include "volume/hdf/objects.hpp"

#include <hdf5.h>

#include <filesystem>
#include <mutex>

#include "volume/chunks/store.hpp"
#include "volume/io/paths.hpp"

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

std::vector<std::string> texts_of(hid_t object, const char* attribute) {
  const auto lock = enter();
  if (H5Aexists(object, attribute) <= 0) return {};
  const Id found(H5Aopen(object, attribute, H5P_DEFAULT));
  const Id kind(H5Aget_type(found));
  if (H5Tget_class(kind) != H5T_STRING) return {};
  std::vector<std::string> texts(room_for(Id(H5Aget_space(found))).size());
  if (texts.empty()) return texts;
  if (H5Tis_variable_str(kind) > 0) {
    std::vector<char*> held(texts.size());
    if (H5Aread(found, kind, static_cast<void*>(held.data())) < 0) return {};
    for (size_t i = 0; i < held.size(); H5free_memory(held[i++])) texts[i] = held[i] != nullptr ? held[i] : "";
    return texts;
  }
  const size_t size = H5Tget_size(kind);
  if (product({size, texts.size()}) > kMaxSteps) fail_hdf();
  std::string all(size * texts.size(), '\0');
  if (H5Aread(found, kind, all.data()) < 0) fail_hdf();
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = all.substr(i * size, size);
  return texts;
}

/// `get(buffer, size)` writes a name, and returns its length.
template <class Get>
std::string name_from(Get get) {
  std::string name(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

/// Virtual data sets may lead through so many files.
constexpr int kMostLinkedFiles = 4;

/// Where a file that `holder` names lies. Nothing unless that is in or below the holder's folder.
std::optional<std::string> file_beside(const std::string& holder, const std::filesystem::path& name) {
  const std::filesystem::path folder = std::filesystem::absolute(folder_of(holder)).lexically_normal();
  const std::string within = name.is_absolute() ? name.lexically_normal().lexically_relative(folder) : name;
  return is_within(within) ? std::optional((folder / within).string()) : std::nullopt;
}

/// Negative if there is nothing at the path, or the way there leads out of a file's folder.
hid_t open_within(hid_t group, const std::string& path) {
  const H5L_elink_traverse_t allow = [](const char* holder, const char*, const char* file, const char*, unsigned*,
                                        hid_t, void*) noexcept { return file_beside(holder, file) ? 0 : -1; };
  const Id access(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(access, allow, nullptr);
  return H5Oopen(group, path.c_str(), access);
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

std::optional<Object> Object::within(const std::string& path) const {
  const auto lock = enter();
  const hid_t found = open_within(id(), path);
  return found < 0 ? std::nullopt : std::optional(Object(found));
}

Object::Listing Object::data_sets(bool enters_files) const {
  const auto lock = enter();
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  const H5L_iterate_t list = [](hid_t, const char* name, const H5L_info_t* link, void* all) noexcept {
    static_cast<Links*>(all)->emplace_back(name, link->type);
    return 0;
  };
  if (H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, list, &links) < 0) fail_hdf();
  Listing listing;
  for (const auto& [path, kind] : links) {
    const std::optional<Object> object = within(path);
    if (!object && kind == H5L_TYPE_HARD) fail_hdf();
    if (!object) {
      listing.dead_links.push_back(path);
    } else if (H5Iget_type(object->id()) == H5I_DATASET) {
      listing.data_sets.emplace_back(path, *object);
    } else if (kind == H5L_TYPE_EXTERNAL && H5Iget_type(object->id()) == H5I_GROUP && enters_files) {
      for (auto& [inner, data] : object->data_sets(false).data_sets)
        listing.data_sets.emplace_back(fmt::format("{}/{}", path, inner), data);
    }
  }
  return listing;
}

std::string Object::name() const {
  const auto lock = enter();
  return printable(name_from(std::bind_front(H5Iget_name, id())));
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

bool Object::holds_reals(const char* attribute) const {
  const auto lock = enter();
  return H5Aexists(id(), attribute) > 0 &&
         H5Tget_class(Id(H5Aget_type(Id(H5Aopen(id(), attribute, H5P_DEFAULT))))) == H5T_FLOAT;
}

std::string Object::text(const char* attribute) const {
  // Imaris has a text for each letter.
  return std::string(trimmed(join(texts_of(id(), attribute), "")));
}

std::optional<Stored> Object::type() const {
  const auto lock = enter();
  if (H5Iget_type(id()) != H5I_DATASET) return std::nullopt;
  const Id own(H5Dget_type(id()));
  // h5py stores bool so.
  const Id kind(H5Tget_class(own) == H5T_ENUM ? H5Tget_super(own) : H5Tcopy(own));
  if (!is_number(kind) || H5Tget_precision(kind) != 8 * H5Tget_size(kind)) return std::nullopt;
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

std::vector<std::string> Object::dimension_labels() const { return texts_of(id(), "DIMENSION_LABELS"); }

std::vector<std::string> Object::dimension_scales() const {
  const auto lock = enter();
  if (H5Aexists(id(), "DIMENSION_LIST") <= 0) return {};
  const Id list(H5Aopen(id(), "DIMENSION_LIST", H5P_DEFAULT)), kind(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::vector<hvl_t> scales(room_for(Id(H5Aget_space(list))).size());
  if (scales.empty() || H5Aread(list, kind, scales.data()) < 0) fail_hdf();
  std::vector<std::string> paths(scales.size());
  for (size_t i = 0; i < scales.size(); H5free_memory(scales[i++].p)) {
    if (scales[i].len > 0)
      paths[i] = name_from(std::bind_front(H5Rget_name, id(), H5R_OBJECT, scales[i].p)).erase(0, 1);
  }
  return paths;
}

void Object::require_own_values(int files_before) const {
  const auto lock = enter();
  const Id creation(H5Dget_create_plist(id()));
  if (H5Pget_external_count(creation) > 0)
    fail("the values of {} lie in raw files; open those, or run h5repack on it", quote(name()));
  size_t sources = 0;
  if (H5Pget_layout(creation) == H5D_VIRTUAL) H5Pget_virtual_count(creation, &sources);
  const std::string own = name_from(std::bind_front(H5Fget_name, id()));
  for (size_t i = 0; i < sources; ++i) {
    const std::string file = name_from(std::bind_front(H5Pget_virtual_filename, hid_t{creation}, i));
    const std::optional<std::string> holder = file == "." ? own : file_beside(own, file);
    if (!holder || files_before == kMostLinkedFiles)
      fail("part of {} lies in {}, which leads outside its folder or through too many files; run h5repack on it",
           quote(name()), quote(file));
    // The library would give the fill value for a source that it cannot find.
    const std::string path = name_from(std::bind_front(H5Pget_virtual_dsetname, hid_t{creation}, i));
    const std::optional<Object> source = exists(*holder) ? open_file(*holder).within(path) : std::nullopt;
    if (!source) fail("part of {} lies in {}, and is not there; copy that file too", quote(name()), quote(file));
    source->require_own_values(files_before + 1);
  }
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
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Pget_chunk(creation, H5S_MAX_RANK, sizes.data());
  Chunking chunking{{sizes.begin(), sizes.begin() + std::max(rank, 0)}};
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 64> title{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, title.size(), title.data(), nullptr);
    chunking.filters.push_back({filter, title.data(), H5Zfilter_avail(filter) > 0});
  }
  // Chunks at the edges may then be unfiltered without saying so.
  if (unsigned options = 0; H5Pget_chunk_opts(creation, &options) >= 0 && options != 0)
    chunking.filters.push_back({H5Z_FILTER_NONE, "", true});
  return chunking;
}

Object::StoredChunk Object::stored_chunk(std::span<const uint64_t> start, uint64_t most_bytes, Buffer& buffer) const {
  const auto lock = enter();
  const std::vector<hsize_t> corner(start.begin(), start.end());
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(id(), corner.data(), &size) < 0 || size == 0) return {};
  if (size > most_bytes) fail_damaged("it is longer than the {} that it can be", describe_bytes(most_bytes));
  StoredChunk chunk{{buffer.reserve_for<std::byte>(size), size}};
#if H5_VERSION_GE(2, 0, 0)
  size_t room = size;
  if (H5Dread_chunk2(id(), H5P_DEFAULT, corner.data(), &chunk.skipped, buffer.data(), &room) < 0) fail_hdf();
#else
  if (H5Dread_chunk(id(), H5P_DEFAULT, corner.data(), &chunk.skipped, buffer.data()) < 0) fail_hdf();
#endif
  return chunk;
}

void Object::read(std::span<const uint64_t> start, std::span<const uint64_t> count, std::span<const uint64_t> room,
                  std::byte* out) const {
  const auto lock = enter();
  const std::vector<hsize_t> corner(start.begin(), start.end()), sizes(count.begin(), count.end()),
      whole(room.begin(), room.end()), zeros(room.size());
  const Id in_file(H5Dget_space(id()));
  const Id in_memory(H5Screate_simple(static_cast<int>(whole.size()), whole.data(), nullptr));
  if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner.data(), nullptr, sizes.data(), nullptr) < 0 ||
      H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, zeros.data(), nullptr, sizes.data(), nullptr) < 0 ||
      H5Dread(id(), Id(H5Dget_type(id())), in_memory, in_file, H5P_DEFAULT, out) < 0) {
    fail_damaged("its HDF5 data is corrupt");
  }
}

}  // namespace inkvis::io::hdf
