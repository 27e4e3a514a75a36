#include "volume/collections.hpp"

#include <map>
#include <set>

#include "volume/formats.hpp"
#include "volume/io/paths.hpp"

namespace inkvis::io {
namespace {

Source open_member(const Request& request, const std::string& path) {
  Source source;
  naming_file(file_name(path), [&] { source = open_source(request.for_file(path)); });
  return source;
}

std::string describe_picture(const Source& source) {
  return join({describe(source.info.extent), " ", name_of(source.type), " with ", source.components, " channels"});
}

/// Opens each file when its slice is reached.
class SliceRows final : public RowReader {
 public:
  struct Stack {
    Request request;
    std::vector<std::string> files;
    Source first;
  };

  SliceRows(std::shared_ptr<const Stack> stack, int plane) : stack_(std::move(stack)), plane_(plane) {}

  void read(Rows rows, std::byte* out) override {
    const std::string& path = stack_->files[rows.z];
    naming_file(file_name(path), [&] {
      if (rows.z != z_) open(path);
      z_ = rows.z;
      reader_->read({0, rows.y, rows.count}, out);
    });
  }

  void finish() override {
    if (reader_) reader_->finish();
  }

 private:
  void open(const std::string& path) {
    finish();
    const Source& first = stack_->first;
    const Source slice = open_source(stack_->request.for_file(path));
    if (describe_picture(slice) != describe_picture(first) || slice.lanes != first.lanes) {
      fail({"it is ", describe_picture(slice), ", but the first slice is ", describe_picture(first),
            "; move the pictures that are not slices out of the folder"});
    }
    reader_ = slice.open(plane_);
  }

  std::shared_ptr<const Stack> stack_;
  int plane_;
  int z_ = -1;
  std::unique_ptr<RowReader> reader_;
};

Source open_steps(const Request& request, const std::vector<std::string>& files) {
  check_step(files.size(), request.options.time);
  Source source = open_member(request, files[request.options.time]);
  if (source.info.times.size() > 1) source.note({"Each file has several time steps, of which the first is shown."});
  set_steps(source, files.size(), request.options.time);
  return source;
}

bool is_picture(const Source& source) { return source.info.extent.z == 1 && source.info.times.size() == 1; }

/// Reports names such as z1_c1, z1_c2, z2_c1, which count along two axes at once.
void check_one_count(const std::vector<std::string>& files) {
  std::vector<std::set<std::string>> values;
  for (const std::string& file : files) {
    std::string digits = file_name(file);
    std::replace_if(digits.begin(), digits.end(), [](char c) { return !is_digit(c); }, ' ');
    const auto numbers = split(digits);
    values.resize(std::max(values.size(), numbers.size()));
    for (size_t i = 0; i < numbers.size(); ++i) values[i].emplace(numbers[i]);
  }
  if (std::none_of(values.begin(), values.end(), [&](const auto& set) { return set.size() == files.size(); })) {
    fail({"its files are numbered along more than one axis; name one of them and add --sequence"});
  }
}

/// Pictures make the slices of a volume; volumes make the steps of a series.
Source open_numbered(const Request& request, const std::vector<std::string>& files) {
  if (files.size() == 1) return open_source({files[0], request.options, request.progress});
  const Source first = open_member(request, files[0]);
  if (first.spans_files) return open_source({files[0], request.options, request.progress});
  check_one_count(files);
  return is_picture(first) ? open_slices(request, files) : open_steps(request, files);
}

/// The largest set of like-named files that have one of our extensions.
std::vector<std::string> largest_set(const std::vector<std::string>& files, const LoadOptions& options,
                                     size_t& candidates) {
  std::map<std::string, std::vector<std::string>> sets;
  // Data files are opened through their headers, so they count only when there is nothing else.
  for (const bool data_files : {false, true}) {
    for (const std::string& file : files) {
      const std::string extension = extension_of(file);
      const auto has_it = [&](const Format& format) {
        return contains(join({format.extensions, " "}), extension + " ");
      };
      if (extension.empty() || std::none_of(formats().begin(), formats().end(), has_it)) continue;
      if (is_one_of(extension, {".raw", ".bin", ".dat", ".vol", ".img"}) != (data_files != options.dims.has_value()))
        continue;
      sets[name_pattern(file)].push_back(file);
      ++candidates;
    }
    if (!sets.empty()) break;
  }
  // An index of the other files, such as a .pvd, comes before them.
  const auto rank = [](const std::vector<std::string>& set) {
    const std::string extension = extension_of(set[0]);
    return std::pair(extension == ".pvd" ? 2 : is_one_of(extension, {".pvti", ".pvtr"}) ? 1 : 0, set.size());
  };
  std::vector<std::string> best;
  for (auto& [pattern, set] : sets) {
    if (best.empty() || rank(set) > rank(best)) best = std::move(set);
  }
  return best;
}

Source open_folder(const Request& request) {
  size_t candidates = 0;
  const auto files = largest_set(files_in(request.path, false), request.options, candidates);
  // Discs carry pictures and other files beside their DICOM folders, so DICOM yields only to a set of numbered files.
  const bool numbered = files.size() > 1 &&
                        !is_one_of(extension_of(files[0]), {".dcm", ".dicom", ".ima", ".png", ".img", ".dat", ".bin"});
  if (auto dicom = numbered ? std::nullopt : open_dicom_folder(request)) return std::move(*dicom);
  if (files.empty()) fail({"the folder holds no DICOM images, slices or volumes; name a file, or another folder"});
  const bool indexed = is_one_of(extension_of(files[0]), {".pvd", ".pvti", ".pvtr"});
  if (files.size() == 1 && candidates > 1 && !indexed) {
    fail({"the folder holds ", candidates, " files that are not numbered alike; name the one to open"});
  }
  Source source = open_numbered(request, files);
  if (candidates > files.size() && !indexed) {
    source.note({"Took the ", files.size(), " files named like ", quote(file_name(files[0])), ", and left out ",
                 candidates - files.size(), " named otherwise."});
  }
  return source;
}

}  // namespace

Source open_slices(const Request& request, const std::vector<std::string>& files) {
  auto stack =
      std::make_shared<const SliceRows::Stack>(SliceRows::Stack{request, files, open_member(request, files[0])});
  Source source = stack->first;
  source.info.format += " slices";
  source.info.extent = checked_extent(source.info.extent.x, source.info.extent.y, files.size());
  source.most_readers = SIZE_MAX;
  source.open = [stack](int plane) { return std::make_unique<SliceRows>(stack, plane); };
  return source;
}

Source open_path(const Request& request) {
  if (is_folder(request.path)) return open_folder(request);
  const Format* format = identify(request.path, request.options);
  if (format != nullptr && format->open == open_dicom && !request.options.sequence) return open_source(request, format);
  const auto siblings = numbered_siblings(request.path);
  if (request.options.sequence) return open_numbered(request, siblings);
  Source source = open_source(request, format);
  if (siblings.size() > 1 && !source.spans_files) {
    source.note({"This is one of ", siblings.size(), " numbered files; --sequence ",
                 is_picture(source) ? "stacks them as slices." : "plays them as time steps."});
  }
  return source;
}

}  // namespace inkvis::io
