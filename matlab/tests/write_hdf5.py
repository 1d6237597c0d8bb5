"""Writes the HDF5 files that support.writeHdf5 lists in a MAT file, with h5py."""

import sys

import h5py
import numpy as np
from scipy.io import loadmat

for name, items in loadmat(sys.argv[1])["files"]:
    with h5py.File(name.item(), "w") as file:
        for path, values, rank in items:
            group, _, attribute = path.item().partition("@")
            if attribute:
                file.require_group(group).attrs[attribute] = values.item()
            else:
                # MATLAB's last axes of one are lost, and its first axis is HDF5's last.
                shape = (values.shape + 5 * (1,))[: int(rank.item())]
                file[group] = np.reshape(values, shape, order="F").T
