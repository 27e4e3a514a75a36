#include "volume/foreign.hpp"

#include <algorithm>

#include "volume/io/compression.hpp"
#include "volume/io/numbers.hpp"
#include "volume/io/paths.hpp"

namespace inkvis::io {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view name;
  /// In lower case, between spaces. Those with a dot end a file's name, and the others start it.
  std::string_view names;
  bool (*recognises)(std::string_view head);
  std::string_view remedy;
};

/// A comment, a scale, three lattice vectors, and then the elements or their counts.
bool is_vasp(std::string_view head) {
  const auto lines = words_of(head.substr(std::min(head.find('\n'), head.size())), "\n");
  const auto holds_numbers = [&](size_t line, size_t count) {
    const auto words = words_of(lines[line]);
    return words.size() == count && std::ranges::all_of(words, [](auto word) { return to_real(word).has_value(); });
  };
  return lines.size() > 5 && holds_numbers(0, 1) && holds_numbers(1, 3) && holds_numbers(2, 3) && holds_numbers(3, 3);
}

constexpr std::string_view kUseBioFormats = "convert it to OME-TIFF with Bio-Formats' bfconvert, or in Fiji";

constexpr Foreign kForeign[] = {
    {"OpenDX", ".dx .opendx", [](std::string_view head) { return contains(head, "class gridpositions"); },
     "convert it to MRC with GridDataFormats or ChimeraX"},
    {"VASP CHGCAR", "chgcar locpot elfcar parchg aeccar .vasp .chgcar", is_vasp,
     "convert it to a Gaussian cube with pymatgen, ASE or VESTA"},
    {"FITS", ".fits .fit .fts .fz", [](std::string_view head) { return head.starts_with("SIMPLE  ="); },
     "read it with astropy.io.fits and save the array with numpy.save"},
    {"Amira", ".am .amiramesh",
     [](std::string_view head) { return head.starts_with("# AmiraMesh") || head.starts_with("# Avizo"); },
     "export it as NIfTI or TIFF from Amira, Avizo or Fiji"},
    {"Zeiss CZI", ".czi", [](std::string_view head) { return head.starts_with("ZISRAWFILE"); }, kUseBioFormats},
    {"Leica LIF", ".lif",
     [](std::string_view head) { return head.starts_with("p\0\0\0"sv) && head.find("<\0L\0M\0S\0"sv) == 13; },
     kUseBioFormats},
    {"Nikon ND2", ".nd2", [](std::string_view head) { return head.starts_with("\xDA\xCE\xBE\x0A"); }, kUseBioFormats},
};

[[noreturn]] void refuse(const Foreign& format) {
  fail("it is in the {} format, which inkvis does not read; {}", format.name, format.remedy);
}

}  // namespace

void refuse_foreign_content(const std::string& path) {
  const std::string head = open_headerless(path)->read_text(0, 2048);
  for (const Foreign& format : kForeign) {
    if (format.recognises(head)) refuse(format);
  }
}

void refuse_foreign_name(const std::string& path) {
  for (const Foreign& format : kForeign) {
    for (const std::string_view name : words_of(format.names)) {
      if (name.starts_with('.') ? extension_of(path) == name : lowered(file_name(path)).starts_with(name))
        refuse(format);
    }
  }
}

}  // namespace inkvis::io
