"""Writes data/samples with each format's own library, so that some inputs owe nothing to inkvis or its tests.

Needs: pip install mrcfile netCDF4 nibabel numpy pillow pydicom pynrrd tifffile vtk zarr
"""

import os
from pathlib import Path

import mrcfile
import netCDF4
import nibabel
import nrrd
import numcodecs
import numpy as np
import pydicom
import tifffile
import vtk
import zarr
from PIL import Image
from vtk.util.numpy_support import numpy_to_vtk

# At level 100: a ball of radius 3 round x, y, z = 4, 5, 6, in voxels of size 1.
DISTANCES = np.linalg.norm(np.moveaxis(np.indices((11, 10, 9)), 0, -1) - [6, 5, 4], axis=-1)
BALL = np.clip(190 - 30 * DISTANCES, 0, 255).round().astype(np.uint8)


def write_vtk():
    """With a bright corner that is hidden."""
    values, ghosts = BALL.copy(), np.zeros_like(BALL)
    values[0, 0, 0], ghosts[0, 0, 0] = 255, 2
    image, rectilinear = vtk.vtkImageData(), vtk.vtkRectilinearGrid()
    for grid in (image, rectilinear):
        grid.SetDimensions(*BALL.shape[::-1])
        for name, array in (("density", values), ("vtkGhostType", ghosts)):
            converted = numpy_to_vtk(array.ravel(), deep=True)
            converted.SetName(name)
            grid.GetPointData().AddArray(converted)
        grid.GetPointData().SetActiveScalars("density")
    for axis, size in zip("XYZ", BALL.shape[::-1], strict=True):
        getattr(rectilinear, f"Set{axis}Coordinates")(numpy_to_vtk(np.arange(float(size)), deep=True))
    for writer, grid, name in (
        (vtk.vtkXMLImageDataWriter(), image, "hidden.vti"),
        (vtk.vtkStructuredPointsWriter(), image, "hidden.vtk"),
        (vtk.vtkHDFWriter(), rectilinear, "hidden.vtkhdf"),
    ):
        writer.SetInputData(grid)
        writer.SetFileName(name)
        writer.Write()
    Path("steps.vti.series").write_text(
        '{"file-series-version": "1.0", "files": [{"name": "hidden.vti", "time": 1}]}\n'
    )


def write_dicom():
    """An enhanced file of two steps, with its frames from the top down and the later, empty step first."""

    def item(**attributes):
        dataset = pydicom.Dataset()
        dataset.update(attributes)
        return dataset

    places = [(step, z) for z in reversed(range(len(BALL))) for step in (1, 0)]
    dataset = item(SOPClassUID=pydicom.uid.EnhancedMRImageStorage, SOPInstanceUID="1.2.3", Modality="MR")
    dataset.set_pixel_data(
        np.stack([BALL[z] * (1 - step) for step, z in places]), "MONOCHROME2", 8, generate_instance_uid=False
    )
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
            PixelMeasuresSequence=[item(PixelSpacing=[1, 1], SliceThickness=1)],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            FrameContentSequence=[item(DimensionIndexValues=[z + 1, step + 1])],
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, z])],
        )
        for step, z in places
    ]
    dataset.save_as("enhanced.dcm", enforce_file_format=True)


def write_stores():
    """Each store has one file of values, as scripts/fuzz needs."""
    nibabel.MGHImage(BALL.T.astype(np.int16), np.eye(4)).to_filename("ball.mgh")
    with netCDF4.Dataset("ball.nc", "w", format="NETCDF3_64BIT_OFFSET") as file:
        for name, size in zip("tzyx", (1, *BALL.shape), strict=True):
            file.createDimension(name, size if name != "t" else None)
            file.createVariable(name, "f4", (name,))[:] = np.arange(size)
        file.createVariable("ball", "i2", tuple("tzyx"), fill_value=-1)[0] = BALL
    zarr.create_array("ball.zarr", data=BALL, zarr_format=2, compressors=numcodecs.LZ4(), overwrite=True)
    group = zarr.open_group("ball.ome.zarr", mode="w")
    group.create_array("0", data=BALL, chunks=(1, *BALL.shape[1:]), shards=BALL.shape)
    datasets = [{"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 1]}]}]
    axes = [{"name": name, "type": "space", "unit": "millimeter"} for name in "zyx"]
    group.attrs["ome"] = {"version": "0.5", "multiscales": [{"axes": axes, "datasets": datasets}]}


def write_others():
    np.save("ball.npy", BALL)
    nrrd.write("ball.nrrd", BALL.T, {"spacings": [1, 1, 0.1], "units": ["mm", "mm", "cm"]})
    nibabel.save(nibabel.Nifti1Image(BALL.T, np.eye(4)), "ball.nii")
    mrcfile.write("ball.mrc", BALL.astype(np.int16), voxel_size=1, overwrite=True)
    sizes = {"PhysicalSizeX": 1, "PhysicalSizeY": 1, "PhysicalSizeZ": 1000, "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite("ball.ome.tif", BALL, metadata={"axes": "ZYX", **sizes})
    channels = np.stack([BALL.T, 0 * BALL.T], axis=-1)
    tifffile.imwrite(
        "xyzc.tif",
        channels,
        photometric="minisblack",
        planarconfig="contig",
        compression="zlib",
        metadata={"axes": "XYZC"},
    )
    os.makedirs("slices", exist_ok=True)
    for z, layer in enumerate(BALL):
        Image.fromarray(layer).convert("P", palette=Image.Palette.ADAPTIVE).save(f"slices/z{z - 3}.bmp")


if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parents[2] / "data/samples")
    write_vtk()
    write_dicom()
    write_others()
    write_stores()
