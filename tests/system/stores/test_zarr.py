"""Zarr 2 and 3 from a folder, as zarr-python and xarray write them."""

import shutil
from pathlib import Path

import numcodecs
import numpy as np
import pytest
import xarray
import zarr
from conftest import report, run, within
from stores import SHAPE, assert_holds, edit_json, noise, placement, refusal
from zarr import codecs

pytestmark = pytest.mark.filterwarnings("ignore")
CHUNKS = (4, 6, 8)


def write(samples, path="a.zarr", **options):
    return zarr.create_array(path, data=samples, **{"chunks": CHUNKS, **options})


@pytest.mark.parametrize(
    "options",
    [
        {"compressors": None},
        {"compressors": numcodecs.Blosc("zstd", shuffle=numcodecs.Blosc.BITSHUFFLE)},
        {"compressors": numcodecs.Blosc("lz4"), "order": "F"},
        {"compressors": numcodecs.Zstd(checksum=True), "chunk_key_encoding": {"name": "v2", "separator": "/"}},
        {"compressors": numcodecs.GZip()},
        {"compressors": numcodecs.Zlib(), "filters": [numcodecs.Delta("<u2"), numcodecs.Shuffle(2)]},
        {"compressors": numcodecs.LZ4()},
        {"compressors": numcodecs.BZ2()},
    ],
    ids=str,
)
def test_version_2_codecs(options):
    write(noise(), zarr_format=2, **options)
    assert_holds(noise(), "a.zarr")


def sharding(chunk_shape=CHUNKS, **options):
    return {
        "chunks": (8, 12, 16),
        "compressors": None,
        "serializer": codecs.ShardingCodec(chunk_shape=chunk_shape, **options),
    }


@pytest.mark.parametrize(
    "options",
    [
        {"chunk_key_encoding": {"name": "default", "separator": "."}},
        {"chunk_key_encoding": {"name": "v2", "separator": "."}},
        {"compressors": [codecs.BloscCodec(), codecs.Crc32cCodec()]},
        {"compressors": [codecs.Crc32cCodec(), codecs.GzipCodec(), codecs.ZstdCodec()]},
        {"compressors": codecs.numcodecs.LZ4()},
        {"serializer": codecs.BytesCodec(endian="big")},
        {"filters": [codecs.TransposeCodec(order=(1, 2, 0))]},
        {"filters": [codecs.TransposeCodec(order=(1, 2, 0)), codecs.TransposeCodec(order=(1, 0, 2))]},
        {"shards": (8, 12, 16), "filters": [codecs.TransposeCodec(order=(2, 0, 1))]},
        sharding(index_location="start"),
        sharding(index_codecs=[codecs.BytesCodec(endian="big")]),
        {**sharding((2, 4, 4)), "filters": [codecs.TransposeCodec(order=(1, 2, 0))]},
    ],
    ids=str,
)
def test_version_3_codecs(options):
    samples = noise()
    samples[:8, :12, :16] = samples[8:12, 6:12, 8:16] = 70
    write(samples, fill_value=70, **options)
    assert_holds(samples, "a.zarr")


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", "<u4", ">i8", "<u8", "<f2", ">f4", "<f8"])
def test_types_and_absent_chunks(dtype, version):
    samples = noise(dtype)
    samples[4:8] = fill = 60.3 if "f" in dtype else 60
    write(samples, zarr_format=version, fill_value=fill)
    assert len([path for path in Path("a.zarr").rglob("[0-9]*") if path.is_file()]) == 27
    assert_holds(samples, "a.zarr")


@pytest.mark.parametrize("version", [2, 3])
def test_a_fill_value_that_is_no_number(version):
    samples = noise("f4")
    samples[:4] = np.nan
    write(samples, zarr_format=version, fill_value=np.nan, attributes={"range": [float("nan"), 'NaN " NaN']})
    assert report("info", "a.zarr/")["not_finite"] == samples[:4].size
    assert_holds(samples, "a.zarr")


def test_nested_keys_that_the_metadata_does_not_mention():
    write(noise(), zarr_format=2, chunk_key_encoding={"name": "v2", "separator": "/"})
    edit_json("a.zarr/.zarray", lambda document: document.pop("dimension_separator"))
    assert_holds(noise(), "a.zarr")


@pytest.mark.parametrize("flag", ["--crop", "--box"])
def test_missing_values_are_looked_for_only_in_the_crop(flag):
    options = {"chunks": (32,) * 3, "fill_value": np.nan, "attributes": {"_ARRAY_DIMENSIONS": list("zyx")}}
    array = zarr.create_array("a.zarr", shape=(4096,) * 3, dtype="f4", zarr_format=2, **options)
    array[3000:3010, 3000:3010, 3000:3010] = np.indices((10, 10, 10))[0]
    Path("a.zarr/0.0.0").write_bytes(b"cut")
    command = ["extract", "a.zarr", "--iso", 4.5, "--backend", "cpu", flag, "2990:3020,2995:3020,3001:3020"]
    assert report(*command, preexec_fn=within(1 << 30))["area"] == pytest.approx(81)


def test_bool():
    write(noise() > 49)
    assert_holds(noise() > 49, "a.zarr", level=0.5)


@pytest.mark.parametrize(
    "shape, options, index",
    [
        ((3, *SHAPE), ["--time", 2], np.s_[2]),
        ((3, *SHAPE), ["--component", 1], np.s_[1]),
        ((3, *SHAPE), ["--channels-first"], np.s_[0]),
        ((*SHAPE, 3), ["--component", 2], np.s_[..., 2]),
        ((2, 3, *SHAPE), ["--time", 1, "--component", 2], np.s_[1, 2]),
        ((1, 1, 1, *SHAPE), [], np.s_[0, 0, 0]),
    ],
)
def test_more_dimensions(shape, options, index):
    samples = noise(shape=shape)
    write(samples, chunks=tuple(min(side, 2 + i) for i, side in enumerate(shape)))
    assert_holds(samples[index], "a.zarr", *options)


def test_only_an_axis_without_a_name_is_taken_for_channels():
    write(noise(shape=(3, *SHAPE)), chunks=(1, *CHUNKS))
    write(noise(shape=(3, *SHAPE)), "t.zarr", chunks=(1, *CHUNKS), dimension_names=["time", "z", "y", "x"])
    asked = ["--channels", 2, "--iso", 49.5]
    assert (
        report("extract", "a.zarr", *asked)["triangles"]
        == report("extract", "t.zarr", "--time", 2, *asked[2:])["triangles"]
    )
    assert "no channel 2" in run("extract", "t.zarr", *asked, status=1).stderr


@pytest.mark.parametrize(
    "options", [["--crop", "3:20,5:13,2:11"], ["--bin", 3], ["--memory-limit", "400K"], ["--denoise", 1]], ids=str
)
def test_options_act_as_on_any_file(options):
    write(noise())
    assert_holds(noise(), "a.zarr", shared=options)


def test_a_group_lists_its_arrays_and_takes_the_largest():
    group = zarr.open_group("g.zarr")
    group.create_array("small", data=noise(shape=(9, 9, 9)))
    group.create_array("deep/large", data=noise())
    group.create_array("names", shape=(4, 4, 4), dtype=str)
    info = report("info", "g.zarr")
    assert [(array["name"], array["size"]) for array in info["arrays"]] == [
        ("small", [9, 9, 9]),
        ("deep/large", [23, 18, 13]),
    ]
    assert "--array picks another" in info["notes"][0]
    assert_holds(noise(), "g.zarr")
    assert_holds(noise(shape=(9, 9, 9)), "g.zarr", "--array", "small")
    assert "has another grid" in refusal("g.zarr", "--colour-by", "small")


@pytest.mark.parametrize("version", [2, 3])
def test_xarray_gives_coordinates_packing_and_missing_values(version):
    values = noise("f8", (2, *SHAPE))
    values[1, 0, 0, :3] = np.nan
    coordinates = {"time": [0, 6], "z": 3.0 * np.arange(13), "y": 5 - 0.5 * np.arange(18), "x": 100.0 + np.arange(23)}
    dimensions = tuple(coordinates)
    data = xarray.Dataset({"packed": (dimensions, values), "plain": (dimensions, values)}, coordinates)
    encoding = {"packed": {"dtype": "i2", "scale_factor": 0.5, "add_offset": -10, "_FillValue": 0}}
    data.to_zarr("x.zarr", zarr_format=version, encoding=encoding)
    for name in data:
        info = report("info", "x.zarr", "--array", name, "--time", 1)
        assert (info["hidden"], info["times"], info["mean"]) == (3, [0, 6], pytest.approx(np.nanmean(values[1])))
    assert placement("x.zarr") == ([100, 5, 0], [1, 0.5, 3], "")


COMPRESSORS = [None, numcodecs.Blosc(), numcodecs.Zstd(), numcodecs.GZip(), numcodecs.LZ4(), numcodecs.BZ2()]


@pytest.mark.parametrize("compressor", COMPRESSORS, ids=str)
def test_a_chunk_of_the_wrong_size_is_named(compressor):
    write(noise(), zarr_format=2, compressors=compressor)
    chunk = Path("a.zarr/1.2.0")
    whole, encode = chunk.read_bytes(), compressor.encode if compressor else bytes
    for contents in (b"", whole[: len(whole) // 2], whole[:-1], encode(bytes(382))):
        chunk.write_bytes(contents)
        assert "chunk 1.2.0: " in refusal("a.zarr")
    for size in (386, 1 << 22):
        chunk.write_bytes(encode(bytes(size)))
        said = refusal("a.zarr")
        assert "chunk 1.2.0: it decodes to more than its stated size" in said or "chunk 1.2.0: it is longer" in said
    assert_holds(noise(), "a.zarr", shared=["--crop", "8:22,0:17,0:12"])


def test_damage_to_a_shard_is_named():
    write(noise(), shards=(8, 12, 16), compressors=codecs.Crc32cCodec())
    shard = Path("a.zarr/c/0/1/0")
    whole = shard.read_bytes()
    for at in (5, len(whole) - 30):
        shard.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert "shard c/0/1/0: its crc32c checksum does not match" in refusal("a.zarr")
    for contents in (whole[:20], whole[300:]):
        shard.write_bytes(contents)
        assert "shard c/0/1/0: " in refusal("a.zarr")


def test_a_link_to_data_that_was_not_fetched_is_no_absent_chunk():
    write(noise(), zarr_format=2)
    Path("a.zarr/0.0.0").unlink()
    Path("a.zarr/0.0.0").symlink_to("nowhere")
    assert "chunk 0.0.0" in refusal("a.zarr")


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"codecs": [{"name": "bytes"}, {"name": "imagecodecs_jpegxl"}]}, "codec 'imagecodecs_jpegxl'"),
        ({"chunk_grid": {"name": "rectilinear"}}, "chunk grid 'rectilinear'"),
        ({"chunk_key_encoding": {"name": "default", "configuration": {"separator": "/../"}}}, "separator"),
        ({"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [4, 0, 8]}}}, "shape of its chunks"),
        ({"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [9999] * 3}}}, "over the limit"),
        ({"shape": [13, -1, 23]}, "not a list of sizes"),
        ({"shape": [13, 1 << 40, 23]}, "over the limit"),
        ({"data_type": "complex64"}, "no array of numbers"),
        ({"fill_value": "none"}, "in place of a number"),
        ({"zarr_format": 4}, "not of Zarr version 3"),
    ],
)
def test_metadata_that_cannot_be_followed_is_refused(change, cause):
    write(noise())
    edit_json("a.zarr/zarr.json", lambda document: document.update(change))
    assert cause in refusal("a.zarr")


def test_a_store_is_known_by_its_metadata_and_not_by_its_name():
    write(noise(), "plain")
    assert_holds(noise(), "plain")
    shutil.copytree("plain", "cut.zarr")
    Path("cut.zarr/zarr.json").write_text('{"shape": [1')
    assert "zarr.json: its JSON is broken" in refusal("cut.zarr")
    Path("cut.zarr/zarr.json").unlink()
    assert "zarr.json" in refusal("cut.zarr")
