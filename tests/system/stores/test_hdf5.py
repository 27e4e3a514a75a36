"""Plain HDF5, Imaris, NetCDF and FreeSurfer's files, as their own libraries write them."""

import shutil
from pathlib import Path

import h5py
import hdf5plugin
import netCDF4
import nibabel
import numpy as np
import pytest
from conftest import report
from stores import SHAPE, assert_holds, noise, placement, refusal

CHUNKS = (4, 6, 8)


def write(samples, path="a.h5", name="scan/raw", **options):
    with h5py.File(path, "a") as file:
        file.create_dataset(name, data=samples, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"chunks": None},
        {},
        {"compression": "gzip"},
        {"compression": "gzip", "shuffle": True},
        {"compression": "gzip", "fletcher32": True},
        {"compression": "lzf", "shuffle": True},
        {"scaleoffset": 0},
        dict(hdf5plugin.Blosc()),
        dict(hdf5plugin.Zstd()),
        dict(hdf5plugin.LZ4(nbytes=100)),
        dict(hdf5plugin.BZip2()),
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", ["u1", ">i4"])
def test_filters(options, dtype):
    write(noise(dtype), **{"chunks": CHUNKS, **options})
    assert_holds(noise(dtype), "a.h5")


def test_chunks_that_were_never_written_have_the_fill_value():
    samples = np.full(SHAPE, 70, ">f4")
    samples[4:9] = noise()[4:9]
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file.create_dataset("a", SHAPE, ">f4", chunks=CHUNKS, fillvalue=70, **hdf5plugin.Zstd())[4:9] = samples[4:9]
        file["plain"] = samples
    assert_holds(samples, "a.h5", "--array", "a")
    assert_holds(samples, "a.h5", "--array", "plain")


def test_info_lists_the_arrays_and_one_can_be_chosen():
    write(noise())
    write(noise(shape=(9, 9, 9)) > 49, name="mask")
    write(np.arange(5), name="angles")
    write(np.array([[b"a"]]), name="words")
    assert [array["name"] for array in report("info", "a.h5")["arrays"]] == ["mask", "scan/raw"]
    assert_holds(noise(), "a.h5", "--array", "/scan/raw")
    assert_holds(noise(shape=(9, 9, 9)) > 49, "a.h5", "--array", "mask", level=0.5)
    assert "one of 'mask', 'scan/raw'" in refusal("a.h5", "--array", "other")


def test_attributes_place_the_samples_and_name_the_axes():
    samples = noise(shape=(23, 18, 13, 2))
    write(samples)
    with h5py.File("a.h5", "a") as file:
        file["scan/raw"].attrs["axistags"] = '{"axes": [{"key": "x"}, {"key": "y"}, {"key": "z"}, {"key": "c"}]}'
    assert_holds(samples[..., 1].T, "a.h5", "--component", 1)
    with h5py.File("a.h5", "a") as file:
        file["scan/raw"].attrs["element_size_um"] = [2, 0.5, 0.25]
    assert placement("a.h5") == ([0, 0, 0], [0.25, 0.5, 2], "µm")


def test_a_damaged_chunk_and_an_unknown_filter_are_named():
    write(noise(), chunks=CHUNKS, compression="gzip")
    with h5py.File("a.h5", "a") as file:
        chunks = file["scan/raw"].id
        chunks.write_direct_chunk((4, 6, 8), chunks.read_direct_chunk((4, 6, 8))[1][:-9])
    assert "the chunk of /scan/raw at (4, 6, 8): " in refusal("a.h5")
    write(noise("f4"), "b.h5", chunks=CHUNKS, **hdf5plugin.Zfp())
    assert "HDF5 filter 32013" in refusal("b.h5")


def test_other_files_count_only_from_the_same_folder():
    Path("in").mkdir()
    write(noise(), "in/part.h5")
    shutil.copy("in/part.h5", "outside.h5")
    for name, source in {"near": "part.h5", "far": "../outside.h5", "twice": "virtual_near.h5"}.items():
        layout = h5py.VirtualLayout(SHAPE, "u2")
        layout[:] = h5py.VirtualSource(source, "all" if name == "twice" else "scan/raw", SHAPE)
        with h5py.File(f"in/virtual_{name}.h5", "w") as file:
            file.create_virtual_dataset("all", layout)
        with h5py.File(f"in/link_{name}.h5", "w") as file:
            file["all"] = h5py.ExternalLink(source, "scan/raw")
    assert_holds(noise(), "in/virtual_near.h5")
    assert_holds(noise(), "in/link_near.h5")
    assert "leads outside" in refusal("in/virtual_far.h5")
    assert "outside its folder" in refusal("in/link_far.h5")
    write(noise(), "raw.h5", external=[("values.bin", 0, h5py.h5f.UNLIMITED)])
    assert "lie in raw files" in refusal("raw.h5")
    Path("in/part.h5").unlink()
    for name in ("virtual_near", "virtual_twice"):
        assert "part.h5', and is not there" in refusal(f"in/{name}.h5")


def test_links_within_the_folder_are_followed():
    write(noise(), "part.h5")
    with h5py.File("a.h5", "w") as file:
        file["entry/detector/data"] = noise(seed=2)
        file["alias"] = file["entry/detector"]
        file["entry/plot"] = h5py.SoftLink("/entry/detector/data")
        file["other"] = h5py.ExternalLink("part.h5", "scan")
        file["gone"] = h5py.ExternalLink("gone.h5", "scan")
    for path in ("entry/plot", "entry/detector/data", "alias/data"):
        assert_holds(noise(seed=2), "a.h5", "--array", path)
    assert_holds(noise(), "a.h5", "--array", "other/raw")
    assert any("'gone' leads nowhere" in note for note in report("info", "a.h5")["notes"])


def test_dimension_scales_go_by_their_references_and_labels():
    with h5py.File("a.h5", "w") as file:
        data = file.create_dataset("fields/heat", data=noise())
        for i, name in enumerate("xyz"):
            file[name] = 7.0 * np.arange(SHAPE[i])
            scale = file.create_dataset(f"grid/axis{i}", data=100 + (i + 1.0) * np.arange(SHAPE[i]))
            scale.make_scale()
            data.dims[i].attach_scale(scale)
            data.dims[i].label = name
    assert (placement("a.h5"), report("info", "a.h5")["size"]) == (([100] * 3, [1, 2, 3], ""), list(SHAPE))


def test_imaris():
    def describe(group, **texts):
        group.attrs.update({key: np.frombuffer(str(text).encode(), "S1") for key, text in texts.items()})

    samples = noise(shape=(2, 2, *SHAPE))
    with h5py.File("a.ims", "w") as file:
        for level, time, channel in np.ndindex(2, 2, 2):
            own = samples[time, channel, :, :: level + 1, :: level + 1]
            group = file.create_group(f"DataSet/ResolutionLevel {level}/TimePoint {time}/Channel {channel}")
            padded = np.pad(own, [(0, -side % 8) for side in own.shape], constant_values=999)
            group.create_dataset("Data", data=padded, chunks=(8, 8, 8), shuffle=True, **hdf5plugin.LZ4())
            describe(group, **{f"ImageSize{axis}": side for axis, side in zip("ZYX", own.shape, strict=True)})
        bounds = {"ExtMin0": -0.5, "ExtMax0": 22.5, "ExtMin1": 10, "ExtMax1": 19, "ExtMin2": 0, "ExtMax2": 26}
        describe(file.create_group("DataSetInfo/Image"), Unit="um", **bounds)
        describe(file.create_group("DataSetInfo/Channel 1"), Name="GFP", Color="0.000 1.000 0.000")
        describe(
            file.create_group("DataSetInfo/TimeInfo"),
            TimePoint1="2020-02-28 23:59:59.000",
            TimePoint2="2020-02-29 00:00:01.500",
        )
    info = report("info", "a.ims", "--time", 1, "--component", 1)
    assert (info["size"], info["mean"], info["times"]) == ([23, 18, 13], pytest.approx(samples[1, 1].mean()), [0, 2.5])
    assert info["channels"][1] == {"name": "GFP", "colour": "#00ff00"}
    assert placement("a.ims") == ([0, 10.25, 1], [1, 0.5, 2], "µm")
    coarse = report("info", "a.ims", "--resolution", 1)
    assert (coarse["size"], coarse["mean"]) == ([12, 9, 13], pytest.approx(samples[0, 0, :, ::2, ::2].mean()))


NETCDF_FORMATS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]


def new_netcdf(kind, **sizes):
    file = netCDF4.Dataset("a.nc", "w", format=kind)
    for name, size in sizes.items():
        file.createDimension(name, size)
    return file


def add(file, name, dimensions, values, fill_value=None, **attributes):
    variable = file.createVariable(name, values.dtype, dimensions, fill_value=fill_value, zlib=True)
    variable.set_auto_maskandscale(False)
    variable.setncatts(attributes)
    variable[: len(values)] = values


@pytest.mark.parametrize("kind", NETCDF_FORMATS)
@pytest.mark.parametrize("has_times", [False, True])
def test_netcdf_steps(kind, has_times):
    samples = noise("i1", (3, 13, 17, 23))
    with new_netcdf(kind, time=None, k=13, j=17, i=23) as file:
        add(file, "salt", ("time", "k", "j", "i"), samples)
        if has_times:
            add(file, "time", ("time",), np.array([0, 6, 18.0]), units="hours since 2000-01-01")
    assert_holds(samples[2], "a.nc", "--time", 2)
    assert report("info", "a.nc")["times"] == ([0, 6, 18] if has_times else [0, 1, 2])
    Path("a.nc").write_bytes(Path("a.nc").read_bytes()[:-100])
    assert "truncated" in refusal("a.nc")


@pytest.mark.parametrize("kind", NETCDF_FORMATS)
def test_netcdf_coordinates_in_any_order_direction_and_unit(kind):
    samples = np.zeros((5, 4, 6), "f4")
    samples[1, 2, 3] = 100
    with new_netcdf(kind, east=5, down=4, north=6, two=2) as file:
        add(file, "east", ("east",), np.arange(5.0), axis="X", units="km", bounds="east_edges")
        add(file, "east_edges", ("east", "two"), np.zeros((5, 2)))
        add(file, "down", ("down",), np.array([0, 10, 30, 70], "f4"), positive="down", units="m")
        add(
            file,
            "north",
            ("north",),
            np.arange(6, dtype="i2"),
            axis="Y",
            units="km",
            scale_factor=-2.0,
            add_offset=50.0,
        )
        add(file, "heat", ("east", "down", "north"), samples, units="K")
    info, mesh = report("info", "a.nc"), report("extract", "a.nc", "--iso", 50)
    assert ([array["name"] for array in info["arrays"]], info["unit"], info["value_unit"]) == (["heat"], "km", "K")
    assert mesh["bounds"] == {"low": pytest.approx([0.5, 43, 0.02]), "high": pytest.approx([1.5, 45, 0.05])}
    assert mesh["volume"] > 0


@pytest.mark.parametrize("kind", NETCDF_FORMATS[::3])
@pytest.mark.parametrize(
    "dtype, hole, attributes",
    [
        ("i2", -999, {"fill_value": -999, "scale_factor": 0.5, "add_offset": 10.0}),
        ("f4", 1e20, {"missing_value": np.float32(1e20)}),
        ("f4", np.nan, {"fill_value": np.nan}),
        ("f4", netCDF4.default_fillvals["f4"], {}),
        ("i2", 500, {"valid_range": np.array([0, 120], "i2")}),
        ("i1", -1, {"fill_value": -1, "_Unsigned": "true"}),
    ],
)
def test_netcdf_values_are_those_of_the_library(kind, dtype, hole, attributes):
    samples = noise(dtype)
    samples[3, 4, 5:9] = hole
    samples[0, 0, 0] = -100
    with new_netcdf(kind, z=13, y=18, x=23) as file:
        add(file, "v", ("z", "y", "x"), samples, **attributes)
    with netCDF4.Dataset("a.nc") as file:
        expected = file["v"][:]
    info = report("info", "a.nc")
    assert (info["hidden"], info["range"]) == (expected.mask.sum(), [expected.min(), expected.max()])
    assert info["mean"] == pytest.approx(expected.mean())
    assert report("info", "a.nc", "--crop", "6:20,2:9,3:8")["hidden"] == 3


@pytest.mark.parametrize("kind", NETCDF_FORMATS[::3])
def test_a_climate_models_layout(kind):
    with new_netcdf(kind, p=3, month=2, east=6, north=4) as file:
        add(file, "p", ("p",), np.array([1000, 850, 700.0]), units="hPa", positive="down")
        add(file, "east", ("east",), np.array([350, 355, 0, 5, 10, 15.0]), units="degrees_east")
        add(file, "north", ("north",), np.arange(4.0), standard_name="grid_latitude", units="degrees")
        stored = noise("i2", (3, 2, 6, 4)) - np.int16(20000)
        stored[0, 0, 0, 0] = 0
        packing = {
            "scale_factor": np.float32(0.01),
            "add_offset": np.float32(477),
            "valid_range": np.float32([150, 350]),
        }
        add(file, "air", ("p", "month", "east", "north"), stored, **packing)
    info = report("info", "a.nc")
    assert (info["size"], info["time_steps"], info["spacing"], info["hidden"]) == ([6, 4, 3], 2, [5, 1, 150], 1)
    assert all(words in " ".join(info["notes"]) for words in ("(z, time, x, y)", "counts downward", "not all lengths"))


def test_no_surface_closes_round_missing_values():
    samples = np.full(SHAPE, 100, "f4")
    samples[4:8, 4:8, 4:8] = -999
    with new_netcdf("NETCDF4", z=13, y=18, x=23) as file:
        add(file.createGroup("ocean"), "v", ("z", "y", "x"), samples, fill_value=-999)
    assert report("extract", "a.nc", "--iso", 50)["triangles"] == 0


@pytest.mark.parametrize("name", ["a.mgz", "a.mgh", "A.MGZ"])
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f4"])
def test_freesurfer(name, dtype):
    samples = noise(dtype, (*SHAPE, 2))
    affine = np.array([[0, -2, 0, 10], [0, 0, 1.5, -20], [-1, 0, 0, 30], [0, 0, 0, 1]])
    nibabel.MGHImage(samples, affine).to_filename(name.lower())
    Path(name.lower()).rename(name)
    nibabel.Nifti1Image(samples, affine).to_filename("a.nii")
    ours, expected = (report("extract", path, "--iso", 49.5, "--time", 1) for path in (name, "a.nii"))
    assert [ours[key] for key in ("triangles", "bounds")] == [expected[key] for key in ("triangles", "bounds")]
    assert ours["area"] == pytest.approx(expected["area"])
    assert (report("info", name)["space"], ours["unit"]) == ("RAS", "mm")
