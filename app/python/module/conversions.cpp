#include "python/module/conversions.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace inkvis::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr nb::dlpack::dtype dtype_with(Code code, uint8_t bits) { return {static_cast<uint8_t>(code), bits, 1}; }

template <class AnyArray>
int place_of(const AnyArray& array) {
  const int type = array.device_type();
  return type == nb::device::cuda::value || type == nb::device::cuda_managed::value ? array.device_id() : kHost;
}

std::pair<SampleType, std::optional<ForeignType>> type_of(nb::dlpack::dtype dtype) {
  for (size_t i = 0; i < std::size(kSampleTypeNames); ++i) {
    if (dtype == dtype_of(static_cast<SampleType>(i))) return {static_cast<SampleType>(i), std::nullopt};
  }
  if (dtype == dtype_with(Code::Bool, 8)) return {SampleType::uint8, std::nullopt};
  if (dtype == dtype_with(Code::Float, 16)) return {SampleType::uint16, ForeignType::float16};
  if (dtype == dtype_with(Code::Bfloat, 16)) return {SampleType::uint16, ForeignType::bfloat16};
  if (dtype == dtype_with(Code::Int, 64)) return {SampleType::float64, ForeignType::int64};
  if (dtype == dtype_with(Code::UInt, 64)) return {SampleType::float64, ForeignType::uint64};
  throw nb::type_error("the array's type is not one of the usual real ones; convert it to float32");
}

PyObject* class_of(const Error& error) {
  if (dynamic_cast<const TooLarge*>(&error) != nullptr) return PyExc_MemoryError;
  if (dynamic_cast<const SystemFailure*>(&error) != nullptr) return PyExc_OSError;
  return dynamic_cast<const DeviceError*>(&error) != nullptr ? PyExc_RuntimeError : PyExc_ValueError;
}

}  // namespace

nb::str to_python(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

std::string from_python(nb::handle text) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(text.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  std::string own(bytes.c_str(), bytes.size());
  if (own.find('\0') != std::string::npos) throw nb::value_error("embedded null byte");
  return own;
}

Keywords keywords_from(const nb::dict& keywords) {
  Keywords all;
  for (const auto& [name, value] : keywords) all[from_python(name)] = from_python(value);
  return all;
}

ForeignArray foreign_array(const ReadArray& given) {
  if (given.ndim() != 3) throw nb::value_error("the array must have three axes");
  const auto [type, foreign] = type_of(given.dtype());
  Array array{given.data(), type, {}, {}, place_of(given), std::make_shared<ReadArray>(given)};
  for (int axis = 0; axis < 3; ++axis) {
    if (given.shape(axis) < 1 || given.shape(axis) > kMaxAxis)
      throw UsageError(fmt::format("axis {} of the array has {} samples, and can have from 1 to {}", axis,
                                   given.shape(axis), kMaxAxis));
    array.extent[axis] = static_cast<int>(given.shape(axis));
    // Some versions of CuPy divide a negative stride as an unsigned number, which this undoes.
    array.strides[axis] = static_cast<int64_t>(static_cast<uint64_t>(given.stride(axis)) * size_of(type));
  }
  return {array, foreign};
}

Outlet::Wanted wanted_in(const WrittenArray& array) {
  return array.is_valid() ? Outlet::Wanted{array.data(), array.nbytes(), place_of(array)} : Outlet::Wanted{};
}

Geometry geometry_from(const Affine& affine, nb::handle unit, std::string_view space) {
  const auto column = [&](int i) { return Double3{affine[i], affine[4 + i], affine[8 + i]}; };
  Geometry geometry{column(3), {{column(0), column(1), column(2)}}, {}, Space::none, printable(from_python(unit))};
  for (const Space known : {Space::lps, Space::ras, Space::las}) {
    if (name_of(known) == space) geometry.space = known;
  }
  return geometry;
}

Affine affine_of(const VolumeInfo& info) {
  const Double3 origin = info.geometry.to_world({});
  Affine affine{};
  for (int axis = 0; axis < 3; ++axis) {
    const int steps = std::max(info.extent[axis] - 1, 1);
    const double mean = (info.geometry.coordinate(axis, steps) - info.geometry.coordinate(axis, 0)) / steps;
    for (int row = 0; row < 3; ++row) affine[4 * row + 2 - axis] = info.geometry.axes.column[axis][row] * mean;
    affine[4 * axis + 3] = origin[axis];
  }
  return affine;
}

nb::dlpack::dtype dtype_of(SampleType type) {
  return visit_type(type, []<class T>(T) { return nb::dtype<T>(); });
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(class_of(error), to_python(message_of(error)).ptr());
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, to_python(error.what()).ptr());
    }
  });
}

}  // namespace inkvis::python
