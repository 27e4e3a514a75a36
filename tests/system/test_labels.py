"""Label maps, from the file to the meshes and the table."""

import csv
import json
import struct
from pathlib import Path

import meshio
import numpy as np
import pytest
from conftest import distances, report, run, write_nrrd
from writers import label_table_xml, write_dicom_seg, write_dicom_series, write_nifti, write_seg_nrrd

SHAPE = (12, 14, 17)


def grains(count, shape=SHAPE, seed=1):
    """Each voxel has the number of the nearest of some random points, from 1."""
    points = np.random.default_rng(seed).random((count, 3)) * shape[::-1]
    return 1 + np.argmin([distances(shape, point) for point in points], axis=0)


def labels_of(*arguments):
    return {entry["label"]: entry for entry in report("extract", *arguments)["labels"]}


def read_triangles(path):
    mesh = meshio.read(path)
    return mesh.points.astype(float), mesh.cells_dict["triangle"].astype(np.int64)


def closed_volume(points, triangles):
    """Asserts that each edge is used once each way."""
    start, end = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    forward = np.sort(start << 32 | end)
    assert np.array_equal(forward, np.sort(end << 32 | start)) and np.diff(forward).all()
    return np.linalg.det(points[triangles] - points.mean(axis=0)).sum() / 6


@pytest.mark.parametrize("options", [[], ["--smooth", 0], ["--triangles", 1500], ["--spacing", "2,1,0.5"]])
def test_each_label_is_closed_and_has_its_volume_and_neighbours_share_walls(options):
    samples = grains(9)
    np.save("map.npy", samples)
    labels = labels_of("map.npy", "--labels", "all", *options, "-o", "parts/{label}.ply")
    assert {label: entry["voxels"] for label, entry in labels.items()} == dict(
        zip(*np.unique(samples, return_counts=True), strict=True)
    )
    corners = []
    for label, entry in labels.items():
        points, triangles = read_triangles(f"parts/{label}.ply")
        assert closed_volume(points, triangles) == pytest.approx(entry["volume"], rel=1e-4)
        assert entry["volume"] == pytest.approx(entry["voxels"], rel=0.02)
        corners += [frozenset(map(tuple, triangle)) for triangle in points[triangles]]
    # A triangle that no other label has lies in a face of the map.
    every = np.array([point for triangle in corners for point in triangle])
    ends = [every.min(axis=0), every.max(axis=0)]
    alone = [np.array(list(triangle)) for triangle in set(corners) if corners.count(triangle) == 1]
    assert 0 < len(alone) < len(corners) and all(
        any((triangle == end).all(axis=0).any() for end in ends) for triangle in alone
    )


def test_specks_that_touch_other_labels_keep_their_place():
    samples = 1 + (np.indices((14, 14, 30))[0] > 6)
    samples[5:8, 5:8, 2:5] = 3
    samples[6, 6, 20:28:2] = 3
    np.save("map.npy", samples)
    assert labels_of("map.npy", "--labels", "all")[3]["centroid"] == pytest.approx(
        np.argwhere(samples == 3).mean(axis=0)[::-1], abs=0.6
    )


@pytest.mark.parametrize("kind", ["i1", "u1", ">i2", "u2", "i4", "u4", "i8", ">u8"])
def test_ids_stay_exact(kind):
    limits = np.iinfo(kind)
    ids = [limits.min or 1, limits.max - 1, limits.max]
    np.save("map.npy", np.array(ids, dtype=kind)[grains(3) - 1])
    assert list(labels_of("map.npy", "--labels", "all", "-o", "{label}.stl")) == ids
    assert all(Path(f"{label}.stl").exists() for label in ids)
    assert list(labels_of("map.npy", "--labels", ids[1])) == [ids[1]]


def test_there_may_be_a_hundred_thousand():
    np.save("map.npy", 7 * np.arange(1, 100_001, dtype=np.uint32).reshape(40, 50, 50))
    labels = labels_of("map.npy", "--labels", "all")
    assert list(labels) == list(range(7, 700_001, 7))
    assert all(entry["volume"] == pytest.approx(1, rel=0.15) for entry in labels.values())


def test_floats_are_labels_only_if_they_are_whole():
    samples = grains(3).astype(np.float32)
    np.save("whole.npy", samples)
    assert list(labels_of("whole.npy", "--labels", "all")) == [1, 2, 3]
    samples[3, 2, 1], samples[9, 0, 0] = 2.5, 0.25
    np.save("blurred.npy", samples)
    said = run("extract", "blurred.npy", "--labels", "all", status=1).stderr
    assert "blurred.npy" in said and "2.5" in said and "0.25" not in said


def test_a_mask_that_was_scaled_to_its_type_has_whole_values():
    write_nifti("mask.nii", 255 * (grains(2) == 1))
    stored = bytearray(Path("mask.nii").read_bytes())
    struct.pack_into("<f", stored, 112, 1 / 255)
    Path("mask.nii").write_bytes(stored)
    assert labels_of("mask.nii", "--labels", "all")[1]["voxels"] == (grains(2) == 1).sum()
    struct.pack_into("<f", stored, 112, 1.00001 / 255)
    Path("mask.nii").write_bytes(stored)
    assert " is 1.0000" in run("extract", "mask.nii", "--labels", "all", status=1).stderr


def test_a_cropped_slice_of_an_uneven_map_keeps_its_place_and_thickness():
    write_dicom_series("map", 1, "", np.ones((5, 3, 4)), heights=[0, 1, 2, 5, 10])
    label = labels_of("map", "--labels", "all", "--smooth", 0, "--crop", ":,:,3:3")[1]
    assert (label["volume"], label["centroid"][2]) == pytest.approx((12 * 4, 5))
    for crop, has_note in [("1:4", False), ("2:4", True)]:
        assert (
            "one slice wider" in run("extract", "map", "--labels", "all", "--crop", f":,:,{crop}").stderr
        ) == has_note


def test_a_streamed_map_gives_the_same_files():
    np.save("map.npy", np.kron(grains(5), np.ones((9, 8, 7), int)).astype(np.int32))
    assert not report("extract", "map.npy", "--labels", "all", "-o", "whole.ply")["streamed"]
    assert report("extract", "map.npy", "--labels", "all", "--memory-limit", "1M", "-o", "slabs.ply")["streamed"]
    assert Path("whole.ply").read_bytes() == Path("slabs.ply").read_bytes()


def test_labels_that_are_too_large_to_draw_name_their_file_and_what_helps():
    np.save("map.npy", np.random.default_rng(1).integers(1, 41, (32, 32, 32)).astype(np.uint8))
    command = ["render", "map.npy", "--opacity", 0.5, "--memory-limit", "7M", "--size", "32x32", "-o", "p.png"]
    said = run(*command, "--labels", "all", status=1).stderr.splitlines()[-1]
    assert "map.npy: " in said and "fewer --labels" in said and "level" not in said
    run(*command, "--labels", "1,2")


def named(labels):
    return [(label, entry["name"], entry["colour"], entry["voxels"]) for label, entry in labels.items()]


def test_slicer_segments_may_overlap():
    left, right = distances(SHAPE, (6, 7, 6)) < 4, distances(SHAPE, (9, 7, 6)) < 4
    write_seg_nrrd("s.seg.nrrd", [left, right], [("left lobe", "1 0 0", 0, 1), ("right lobe", "0 0 1", 1, 1)])
    expected = [(1, "left lobe", "#ff0000", left.sum()), (2, "right lobe", "#0000ff", right.sum())]
    assert named(labels_of("s.seg.nrrd", "--labels", "all")) == expected
    assert named(labels_of("s.seg.nrrd", "--labels", "Right_Lobe")) == expected[1:]
    assert report("info", "s.seg.nrrd")["segmentation"]


def test_dicom_segments_may_overlap_and_leave_out_empty_frames():
    low, high = np.zeros((2, 12, 5, 7), bool)
    low[1:3, 1:4, 1:4] = high[2, 2:5, 2:6] = high[7:9, 2:5, 2:6] = True
    write_dicom_seg("seg.dcm", [("low", (65535, 32896, 32896), low), ("high", (0, 32896, 32896), high)])
    labels = labels_of("seg.dcm", "--labels", "all", "--smooth", 0)
    assert named(labels) == [(1, "low", "#ffffff", 18), (2, "high", "#000000", 36)]
    assert labels[2]["centroid"] == pytest.approx([3.5, 3, 2 * 17 / 3]) and labels[2]["volume"] == pytest.approx(72)


def test_a_dicom_segmentation_with_only_a_thickness_says_what_spacing_is_assumed():
    segments = [("all", (0, 32896, 32896), np.ones((3, 4, 4), bool))]
    for is_stated in (True, False):
        write_dicom_seg("seg.dcm", segments, is_stated)
        assert ("2 mm is assumed" in run("extract", "seg.dcm", "--labels", "all").stderr) != is_stated


def test_a_nifti_header_names_labels_and_extract_without_labels_still_gives_a_surface():
    write_nifti("seg.nii", grains(2), label_table_xml(["spleen", "liver & <co>"]))
    assert [row[:3] for row in named(labels_of("seg.nii", "--labels", "all"))] == [
        (1, "spleen", "#ff0000"),
        (2, "liver & <co>", "#00ff00"),
    ]
    done = run("extract", "seg.nii", "--json")
    assert "labels" not in json.loads(done.stdout) and "--labels all" in done.stderr


@pytest.mark.parametrize(
    "table",
    [
        "# Color table file\n0 background 0 0 0 0\n1 white_matter 255 0 0 255\n2 CA1 0 0 255 255\n",
        "#No. Label Name: R G B A\r\n\r\n1   white_matter\t255 0   0   0\r\n2   CA1   0   0 255 0\r\n",
        '# ITK-SnAP\n    1   255    0    0        1  1  1    "white_matter"\n    2 0 0 255 1 1 1 "CA1"\n',
        '"LabelValue","Name","Color_R","Color_G","Color_B"\n1,"white_matter",255,0,0\n2.0,CA1,0,0,255\n',
        "\ufeffMy atlas;;\nNAME;Id;Colour\n;;\nwhite_matter;1;#FF0000\nCA1;2;#0000ff",
        "Parent ID,Region ID,Parent name,Region name,Hex\n7,1,P,white_matter,ff0000\n8,2,Q,CA1,#00f\n",
        '"","ROI","Region","color"\n"5",1,"white_matter","(255, 0, 0)"\n"6",2,"CA1","#0000ff80"\n',
        "\tid\tname\tr\tg\tb\n0\t1\twhite_matter\t1.0\t0\t0\n1\t2\tCA1\t0\t0\t1.0\n",
        '"id" "name" "color"\n"8" 1 "white_matter" "#ff0000"\n"9" 2 "CA1" "#0000ff"\n',
        '#Label ID,Label Name,Side,Colour,Notes\n1,white_matter,L,#ff0000,"two\n# lines"\n2,CA1,R,#0000ff,\n',
        "index\tlabel\tclass\tcolor\n1\twhite_matter\t4\t#ff0000\n2\tCA1\t4\t#0000ff\n",
        "1,255,0,0,white_matter\n2,0,0,255,CA1\n",
        "color,id,name\n#ff0000,1,white_matter\n# a comment\n#0000ff,2,CA1\n",
        "id,class_name,name,color\n1,x,white_matter,#ff0000\n2,x,CA1,#0000ff\n",
        "id,structure,label,color\n1,x,white_matter,#ff0000\n2,x,CA1,#0000ff\n",
        "ROI Label,ROI Name,R,A,S,color\n1,white_matter,-33,4,5,#ff0000\n2,CA1,8,9,1,#0000ff\n1e+05,far,0,0,0,\n",
        "id name r g b\n7 1 white_matter 255 0 0\n8 2 CA1 0 0 255\n",
        "1 white_matter 255 0 0 0 3\n2 CA1 0 0 255 0 1\n",
        "No. Label Name R G B A\n1 white_matter 255 0 0 0\n2 CA1 0 0 255 0\n",
    ],
)
def test_tables_give_names_and_colours(table):
    np.save("map.npy", grains(2))
    Path("names.txt").write_bytes(table.encode())
    rows = named(labels_of("map.npy", "--labels", "all", "--label-names", "names.txt"))
    assert [row[:3] for row in rows] == [(1, "white_matter", "#ff0000"), (2, "CA1", "#0000ff")]


@pytest.mark.parametrize(
    ("row", "name"), [("{0} Gyrus_{0} 200{0}", "Gyrus_2"), ("{0} Rib {0}", "Rib 2"), ("{0} Area_{0} 4", "Area_2 4")]
)
def test_a_number_ends_a_name_unless_it_is_an_atlas_code(row, name):
    np.save("map.npy", grains(2))
    Path("names.txt").write_text("\r\n".join(row.format(label) for label in range(1, 10)))
    assert labels_of("map.npy", "--labels", "all", "--label-names", "names.txt")[2]["name"] == name


@pytest.mark.parametrize(
    "table, cause",
    [
        ("index,label,name\n0,1,a\n1,2,b\n", "'index' and 'label' could each hold"),
        ("Zeile,Wert,Bezeichnung\n0,1,a\n1,2,b\n", "does not say which columns"),
        ("index,region,name\n0,1,a\n1,2,b\n", "'index' and 'region' could each hold"),
        ("No.,Name,Pixel value\n2,a,2\n3,b,1\n", "'Pixel value' has more of the map's labels than 'No.'"),
        ('id,name\n1,"a\n2,b\n', "in line 2, a quotation mark"),
    ],
)
def test_a_table_that_is_unclear_is_refused(table, cause):
    np.save("map.npy", grains(2))
    Path("names.csv").write_text(table)
    said = run("extract", "map.npy", "--labels", "all", "--label-names", "names.csv", status=1).stderr
    assert "names.csv" in said and cause in said


@pytest.mark.parametrize(
    "table, note",
    [
        (b"id,name,colour\n1,a,reddish\n", "'reddish' cannot be read"),
        (b"value,id,name\n2,1,a\n", "column 'id' is taken"),
        (b"index,name,code\n1,a,2\n2,b,1\n", "and not 'code'"),
        (b"id,name\n1,a\n2,Gro\xdfhirn\n", "save it as UTF-8"),
    ],
)
def test_what_is_doubtful_in_a_table_gets_a_note(table, note):
    np.save("map.npy", grains(2))
    Path("names.csv").write_bytes(table)
    done = run("extract", "map.npy", "--labels", "all", "--label-names", "names.csv", "--json")
    assert note in done.stderr and json.loads(done.stdout)["labels"][0]["name"] == "a"


@pytest.mark.parametrize(
    "table, name, note",
    [
        ("1\tArea 17\t0\t255\t0\n2\tLiver\t9\t9\t9\n", "Area 17", ""),
        ("1\tLiver 255\t0\t0\t0\n", "Liver", ""),
        ("1 Liver 255 0 0 0 #12\n", "Liver", ""),
        ("id,name,,\n1,Liver,,checked\n2,Spleen,x\n", "Liver", ""),
        ("id,name,order\n51,Heart,1\n1,Liver,2\n", "Liver", ""),
        ("1: Cortex: layer 2\n", "Cortex: layer 2", ""),
        ("1 Cell #1\n2 Cell #2\n", "Cell #1", ""),
        ("1 Cell # the first\n", "Cell", ""),
        ("id,name\n1,Liver, left lobe\n2,Spleen\n", "Liver, left lobe", ""),
        ("1 = Left lung\n2: Liver\n", "Left lung", ""),
        ("id,name,voxels\n1,a,2\n2,b,700\n", "a", ""),
        ("id,name\n8,a\n", "", "names none of the labels"),
    ],
)
def test_a_name_is_read_whole(table, name, note):
    np.save("map.npy", grains(2))
    Path("names.txt").write_text(table)
    done = run("extract", "map.npy", "--labels", "all", "--label-names", "names.txt", "--json")
    assert json.loads(done.stdout)["labels"][0]["name"] == name
    assert note in done.stderr and ("table" in done.stderr) == bool(note)


def test_names_with_commas_can_be_listed_and_unknown_ones_get_a_note():
    np.save("map.npy", grains(4))
    Path("names.csv").write_text('id,name\n1,Kidney\n2,"Kidney, left"\n3,left\n4,"1,3"\n')
    every = ["map.npy", "--label-names", "names.csv", "--labels", "all"]
    for words, chosen in [("Kidney, left", [2]), ("4,kidney, left,left", [2, 3, 4]), ("1,3", [1, 3])]:
        assert list(labels_of(*every[:-1], words)) == list(labels_of(*every, "--show-labels", words)) == chosen
    coloured = labels_of(*every, "--label-colours", "Kidney, left=#010203,4=#040506")
    assert (coloured[2]["colour"], coloured[4]["colour"]) == ("#010203", "#040506")
    assert "no label 'kidny' to hide" in run("extract", *every, "--hide-labels", "left,kidny").stderr
    assert "no label '9' to show" in run("render", *every, "--show-labels", 9, "--size", "32x32", "-o", "p.png").stderr


def test_an_old_slicer_segment_has_any_value():
    write_nrrd("s.seg.nrrd", (255 * (grains(2) == 1)).astype(np.uint8), "Segment0_Name:=lobe", "Segment0_Color:=1 0 0")
    assert named(labels_of("s.seg.nrrd", "--labels", "all")) == [(1, "lobe", "#ff0000", (grains(2) == 1).sum())]


def test_means_of_whole_numbers_on_the_same_grid_are_exact():
    samples = grains(3)
    values = np.random.default_rng(2).integers(0, 30_000, SHAPE) * (samples != 2)
    write_nifti("seg.nii", samples)
    write_nifti("values.nii", values)
    means = [entry["mean"] for entry in labels_of("seg.nii", "--labels", "all", "--layer", "values.nii").values()]
    assert means[1] == 0 and means == pytest.approx([values[samples == label].mean() for label in (1, 2, 3)], rel=1e-14)


@pytest.mark.parametrize(
    "dtype, low, span, far",
    [
        ("f4", 8e-4, 4e-4, -9999),
        ("f4", 0.3, 12, 1e20),
        ("f4", -5, 3, -3.4e38),
        ("f8", 1e-20, 1e-20, 1e30),
        ("f8", 1e9, 1e-2, 0),
        ("i4", 7, 9, -(2**31)),
        ("u4", 7, 9, 2**32 - 1),
    ],
)
def test_a_mean_does_not_depend_on_values_outside_its_label(dtype, low, span, far):
    samples = grains(4) - 1
    values = (low + span * np.random.default_rng(3).random(SHAPE)).astype(dtype)
    values[samples == 0] = far
    values[tuple(np.argwhere(samples == 3)[0])] = far
    np.save("seg.npy", samples)
    np.save("values.npy", values)
    means = [entry["mean"] for entry in labels_of("seg.npy", "--labels", "all", "--layer", "values.npy").values()]
    wanted = [values[samples == label].mean(dtype="f8") for label in (1, 2, 3)]
    assert means == pytest.approx(wanted, rel=1e-12, abs=0)


@pytest.mark.parametrize("dtype, first, fill", [("<u8", 2**60 + 1, 7), ("<i8", -(2**53) - 3, -1), ("<i8", -5, -1)])
@pytest.mark.parametrize("blocks", [1, 2])
def test_wide_ids_stay_exact_beside_missing_samples(dtype, first, fill, blocks):
    samples = np.full((4, 4, 12), fill, dtype)
    samples[..., :4], samples[..., 4:8] = first, first + 1
    store = Path("seg.zarr")
    store.mkdir()
    array = {"zarr_format": 2, "shape": samples.shape, "chunks": samples.shape, "dtype": dtype, "order": "C"}
    (store / ".zarray").write_text(json.dumps({**array, "compressor": None, "filters": None, "fill_value": 0}))
    (store / ".zattrs").write_text(json.dumps({"_FillValue": fill}))
    (store / "0.0.0").write_bytes(samples.tobytes())
    found = labels_of(store, "--labels", "all", "--bin", blocks)
    assert {label: entry["voxels"] for label, entry in found.items()} == dict.fromkeys(
        [first, first + 1], 64 // blocks**3
    )


def test_lists_of_labels_join_and_all_can_take_one_colour():
    np.save("seg.npy", grains(4))
    assert list(labels_of("seg.npy", "--labels", 1, "--labels", 3)) == [1, 3]
    assert list(labels_of("seg.npy", "--labels", "all", "--hide-labels", 1, "--hide-labels", 2)) == [3, 4]
    assert list(labels_of("seg.npy", "--labels", "all", "--hide-labels", 1, "--hide-labels", "")) == [1, 2, 3, 4]
    found = labels_of("seg.npy", "--labels", "all", "--label-colours", "all=#ff0000", "--label-colours", "2=#00ff00")
    assert [entry["colour"] for entry in found.values()] == ["#ff0000", "#00ff00", "#ff0000", "#ff0000"]


def test_a_segmentation_that_gives_the_means_gets_a_note():
    write_nifti("seg.nii", grains(2), label_table_xml(["a", "b"]))
    write_nifti("ct.nii", grains(3))
    said = run("extract", "seg.nii", "--layer", "ct.nii", "--labels", "all").stderr
    assert "seg.nii: the file says that it is a segmentation" in said


def test_mistakes_are_named():
    np.save("map.npy", grains(2))
    Path("names.txt").write_text("1 a 0 0 0 0\n2 b 300 0 0 0\n")
    assert (
        "names.txt: in line 2"
        in run("extract", "map.npy", "--labels", "all", "--label-names", "names.txt", status=1).stderr
    )
    Path("names.csv").write_text("id,name\nn/a,first\n2,second\n")
    assert "in line 2" in run("extract", "map.npy", "--labels", "all", "--label-names", "names.csv", status=1).stderr
    assert "no label 'liver'" in run("extract", "map.npy", "--labels", "liver", status=1).stderr
    assert "--layer" in run("extract", "map.npy", "--labels", "all", "--mean-of", "ct", status=2).stderr
    assert "add --labels" in run("extract", "map.npy", "--hide-labels", 1).stderr


@pytest.mark.parametrize("count", [0, 3])
def test_the_table_and_the_scene_can_go_in_a_folder_that_the_pattern_makes(count):
    np.save("seg.npy", grains(3) * (count > 0))
    words = ["extract", "seg.npy", "--labels", "all", "-o", "out/meshes/{label}.ply"]
    assert "ou/t.csv" in run(*words, "--table", "ou/t.csv", status=1).stderr and not Path("out").exists()
    run(*words, "--table", "./out/meshes/t.csv", "--save-scene", "out/s.json")
    assert len(Path("out/meshes/t.csv").read_text().splitlines()) == 1 + count
    assert len(report("extract", "out/s.json")["labels"]) == len(list(Path("out").rglob("*.ply"))) == count


def test_names_stay_text_and_their_files_stay_apart_in_the_folder():
    names = ["../up", "/etc/x", "Liver", "liver", "..", "=1+1", "a\nb", "x" * 400, "liver_3", "é", "É"]
    write_nifti("seg.nii", grains(len(names)), label_table_xml(names))
    run("extract", "seg.nii", "--labels", "all", "-o", "out/{name}.ply", "--table", "t.csv")
    written = list(Path().rglob("*.ply"))
    assert {path.parent for path in written} == {Path("out")}
    assert len({path.name.lower() for path in written}) == len(names) and not any(
        path.name[0] in ".-" for path in written
    )
    with open("t.csv", newline="") as table:
        assert [row["name"] for row in csv.DictReader(table)][4:6] == ["..", "'=1+1"]


def test_one_file_has_named_parts():
    write_nifti("seg.nii", grains(3), label_table_xml(["a", "b c", "d"]))
    for name in ("all.obj", "all.glb"):
        run("extract", "seg.nii", "--labels", "all", "--hide-labels", "d", "-o", name)
    assert len([line for line in Path("all.obj").read_text().splitlines() if line.startswith("o ")]) == 2
    glb = Path("all.glb").read_bytes()
    described = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    assert [node["name"] for node in described["nodes"] if "mesh" in node] == ["a", "b c"]


def test_labels_of_one_name_stay_apart_in_an_obj_file():
    write_nifti("seg.nii", grains(3), label_table_xml(["a b", "c", "a_b"]))
    run("extract", "seg.nii", "--labels", "all", "-o", "all.obj")
    objects = [line for line in Path("all.obj").read_text().splitlines() if line.startswith("o ")]
    assert objects == ["o a_b_1", "o c", "o a_b_3"]


def test_the_table_has_the_mean_of_a_layer_on_another_grid():
    samples = grains(4)
    write_nifti("seg.nii", samples, origin=(10, 0, 0))
    # Its values are the world's x in RAS, on a coarser grid in LPS and cm.
    x = 2.0 * np.indices((9, 9, 20))[2]
    fields = ["space: LPS", 'space units: "cm" "cm" "cm"', "space directions: (-.2,0,0) (0,-.2,0) (0,0,.2)"]
    write_nrrd("ramp.nrrd", x, *fields, "space origin: (0,0,0)")
    run("extract", "seg.nii", "--labels", "all", "--layer", "ramp.nrrd", "--table", "t.csv")
    with open("t.csv", newline="") as table:
        means = [float(row["mean"]) for row in csv.DictReader(table)]
    assert means == pytest.approx([10 + np.nonzero(samples == label)[2].mean() for label in range(1, 5)], abs=1e-3)


def write_cell(name, x, value):
    """A grid of one cube, with one value."""
    corners = " ".join(f"{x + i} {j} {k}" for k in (0, 1) for j in (0, 1) for i in (0, 1))
    array = '<DataArray type="{}" {} format="ascii">{}</DataArray>'.format
    cells = [("Int32", "connectivity", "0 1 2 3 4 5 6 7"), ("Int32", "offsets", 8), ("UInt8", "types", 11)]
    data, points = array("Int64", 'Name="id"', value), array("Float32", 'NumberOfComponents="3"', corners)
    Path(name).write_text(
        '<VTKFile type="UnstructuredGrid"><UnstructuredGrid><Piece NumberOfPoints="8" NumberOfCells="1">'
        f"<CellData>{data}</CellData><Points>{points}</Points><Cells>"
        + "".join(array(kind, f'Name="{title}"', text) for kind, title, text in cells)
        + "</Cells></Piece></UnstructuredGrid></VTKFile>"
    )


def test_resampled_steps_that_share_their_first_part_differ():
    write_cell("wall.vtu", 0, 1)
    parts = ""
    for step in range(2):
        write_cell(f"flow{step}.vtu", 1, 2 * step)
        parts += "".join(
            f'<DataSet timestep="{step}" part="{part}" file="{file}"/>'
            for part, file in enumerate(["wall.vtu", f"flow{step}.vtu"])
        )
    Path("all.pvd").write_text(f'<VTKFile type="Collection"><Collection>{parts}</Collection></VTKFile>')
    run("render", "all.pvd", "--resample", 9, "--labels", "all", "--movie", "time", "--size", "60x40", "-o", "m.png")
    assert Path("m_0000.png").read_bytes() != Path("m_0001.png").read_bytes()


def test_resampling_is_recorded_and_refuses_ids_that_it_would_round():
    write_cell("cell.vtu", 0, 2**53 - 1)
    run("extract", "cell.vtu", "--resample", 5, "--labels", "all", "--table", "t.csv")
    (row,) = csv.DictReader(Path("t.csv").read_text().splitlines())
    assert int(row["label"]) == 2**53 - 1 and "resampled to 5" in row["method"]
    write_cell("cell.vtu", 0, 2**53 + 1)
    assert "2^53" in run("extract", "cell.vtu", "--resample", 5, "--labels", "all", status=1).stderr
    pair = (
        Path("cell.vtu")
        .read_text()
        .replace(f'format="ascii">{2**53 + 1}', f'NumberOfComponents="2" format="ascii">1 {2**53 + 1}')
    )
    Path("pair.vtu").write_text(pair)
    assert "2^53" in run("extract", "pair.vtu", "--resample", 5, "--component", 1, "--labels", "all", status=1).stderr
