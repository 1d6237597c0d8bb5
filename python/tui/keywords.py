"""The keywords of an imager, for editors and type checkers."""

from collections.abc import Mapping
from typing import TypedDict

from numpy.typing import ArrayLike

from .results import Faces


class Settings(TypedDict, total=False):
    """The fields of the manual's Setup, in SI units. Indices count from 0, and None removes a setting."""

    processing_type: int | None
    sampling_frequency: float | None
    fs: float | None
    center_frequency: float | None
    fc: float | None
    water_sound_speed: float | None
    element_x: ArrayLike | None
    element_y: ArrayLike | None
    element_z: ArrayLike | None
    medium_x: ArrayLike | None
    medium_y: ArrayLike | None
    medium_z: ArrayLike | None
    nx: int | None
    nz: int | None
    pixel_list: bool | None
    number_of_samples: int | None
    number_of_receiver: int | None
    number_of_transmitter: int | None
    start_time: ArrayLike | None
    t0: ArrayLike | None
    lens_correction: ArrayLike | None
    bandwidth: float | None
    demodulation_frequency: float | None
    receive_channel: ArrayLike | None
    receive_elements: ArrayLike | None
    acquisition_start: ArrayLike | None
    transmit_element: ArrayLike | None
    transmit_delays: ArrayLike | None
    transmit_gain: ArrayLike | None
    frame_rate: float | None
    pulse_repetition_frequency: float | None
    burst_length: int | None
    acceptance_angle: ArrayLike | None
    f_number: ArrayLike | None
    window: str | None
    weights: ArrayLike | None
    keep: str | None
    beamformer: str | None
    subarray_length: int | None
    diagonal_loading: float | None
    output_type: str | None
    output_device: str | None
    times_at: ArrayLike | None
    motion_correction: str | None
    motion_reference: Mapping[str, ArrayLike] | None
    clutter_filter: str | None
    clutter_order: ArrayLike | str | None
    clutter_cutoff: float | None
    ensemble_length: int | None
    ensemble_step: int | None
    bubble_threshold: float | None
    backend: str | None
    device: int | None
    lens_sound_speed: float | None
    lens_thickness: float | None
    lens_thickness_index: int | None
    lens_index: ArrayLike | None
    lens_arrival_time: ArrayLike | None
    number_of_surfaces: int | None
    bone_sound_speed: ArrayLike | None
    bone_anisotropy_shape: ArrayLike | None
    brain_sound_speed: float | None
    outer_depth_range: ArrayLike | None
    outer_end_row: int | None
    bone_thickness_range: ArrayLike | None
    inner_end_row: int | None
    bone_thickness: ArrayLike | None
    surface_model: str | None
    surfaces: Faces | None
    surface_smoothing: float | None
    surface_search: str | None
    refine: bool | str | None
    refine_from: str | None
    remove_reverberation: bool | None
    travel_times: ArrayLike | None
    sound_speed_map: Mapping[str, ArrayLike] | None
