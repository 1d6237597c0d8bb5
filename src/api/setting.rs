//! The table of settings. This is the one place where a setting is declared: every front end takes its names from here.

use crate::model::Plan;

/// What a setting describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// What every medium has.
    Basic,
    Probe,
    Scan,
    /// How the echoes were made and recorded.
    Recording,
    /// The weights that come from a ray's angle.
    Aperture,
    /// What is made of the delayed traces.
    Product,
    /// The clutter filter and its blocks.
    Filter,
    Placement,
    Lens,
    /// The lens at each column of the image. Scripts pass these in any type, so they are never called unused.
    LensSurface,
    Bone,
    /// The medium of type 3.
    Times,
}

/// Which calls read a setting, besides an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    AtUpload,
    Always,
    WithBone,
    WithFlow,
    WithMotion,
}

pub struct Declaration {
    pub name: &'static str,
    pub part: Part,
    /// A short name that means the same.
    pub alias: Option<&'static str>,
    pub read: Read,
    /// A setting that says the same in another way, so that an imager's new value for either replaces both.
    pub rival: Option<Setting>,
    /// Whether it counts from the first index of the user's language.
    pub is_index: bool,
}

const PLAIN: Declaration =
    Declaration { name: "", part: Part::Basic, alias: None, read: Read::AtUpload, rival: None, is_index: false };

macro_rules! settings {
    ($($setting:ident { $name:literal, $part:ident $(, $key:ident: $value:expr)* })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Setting { $($setting),+ }

        impl Setting {
            pub const ALL: &[Self] = &[$(Self::$setting),+];

            pub fn declaration(self) -> &'static Declaration {
                const TABLE: &[Declaration] = &[$(Declaration { name: $name, part: Part::$part, $($key: $value,)* ..PLAIN }),+];
                &TABLE[self as usize]
            }
        }
    };
}

settings! {
    ProcessingType { "processing_type", Basic }
    SamplingFrequency { "sampling_frequency", Recording, alias: Some("fs") }
    CenterFrequency { "center_frequency", Basic, alias: Some("fc") }
    WaterSoundSpeed { "water_sound_speed", Basic }
    ElementX { "element_x", Probe }
    ElementY { "element_y", Probe }
    ElementZ { "element_z", Probe }
    MediumX { "medium_x", Scan }
    MediumY { "medium_y", Scan }
    MediumZ { "medium_z", Scan }
    Nx { "nx", Scan }
    Nz { "nz", Scan }
    PixelList { "pixel_list", Scan }
    NumberOfSamples { "number_of_samples", Recording }
    NumberOfReceiver { "number_of_receiver", Recording }
    NumberOfTransmitter { "number_of_transmitter", Recording }
    StartTime { "start_time", Recording, alias: Some("t0") }
    LensCorrection { "lens_correction", Recording }
    Bandwidth { "bandwidth", Recording }
    DemodulationFrequency { "demodulation_frequency", Recording }
    ReceiveChannel { "receive_channel", Recording, is_index: true }
    ReceiveElements { "receive_elements", Recording, rival: Some(Setting::ReceiveChannel), is_index: true }
    AcquisitionStart { "acquisition_start", Recording, is_index: true }
    TransmitElement { "transmit_element", Recording, is_index: true }
    TransmitDelays { "transmit_delays", Recording, rival: Some(Setting::TransmitElement) }
    TransmitGain { "transmit_gain", Recording }
    FrameRate { "frame_rate", Recording, read: Read::WithFlow }
    PulseRepetitionFrequency { "pulse_repetition_frequency", Recording, read: Read::WithFlow, rival: Some(Setting::FrameRate) }
    BurstLength { "burst_length", Recording, read: Read::WithFlow }
    AcceptanceAngle { "acceptance_angle", Aperture }
    FNumber { "f_number", Aperture, rival: Some(Setting::AcceptanceAngle) }
    Window { "window", Aperture }
    Weights { "weights", Product }
    Keep { "keep", Product }
    Beamformer { "beamformer", Product }
    SubarrayLength { "subarray_length", Product }
    DiagonalLoading { "diagonal_loading", Product }
    OutputType { "output_type", Product }
    OutputDevice { "output_device", Product, read: Read::Always }
    TimesAt { "times_at", Product }
    MotionCorrection { "motion_correction", Product }
    MotionReference { "motion_reference", Product, read: Read::WithMotion }
    ClutterFilter { "clutter_filter", Filter, read: Read::WithFlow }
    ClutterOrder { "clutter_order", Filter, read: Read::WithFlow }
    ClutterCutoff { "clutter_cutoff", Filter, read: Read::WithFlow }
    EnsembleLength { "ensemble_length", Filter, read: Read::WithFlow }
    EnsembleStep { "ensemble_step", Filter, read: Read::WithFlow }
    BubbleThreshold { "bubble_threshold", Filter, read: Read::WithFlow }
    Backend { "backend", Placement }
    Device { "device", Placement, is_index: true }
    SessionId { "session_id", Placement, read: Read::Always }
    LensSoundSpeed { "lens_sound_speed", Lens }
    LensThickness { "lens_thickness", Lens }
    LensThicknessIndex { "lens_thickness_index", Lens, rival: Some(Setting::LensThickness) }
    LensIndex { "lens_index", LensSurface }
    LensArrivalTime { "lens_arrival_time", LensSurface }
    NumberOfSurfaces { "number_of_surfaces", Bone }
    BoneSoundSpeed { "bone_sound_speed", Bone }
    BoneAnisotropyShape { "bone_anisotropy_shape", Bone }
    BrainSoundSpeed { "brain_sound_speed", Bone }
    OuterDepthRange { "outer_depth_range", Bone }
    OuterEndRow { "outer_end_row", Bone, is_index: true }
    BoneThicknessRange { "bone_thickness_range", Bone }
    InnerEndRow { "inner_end_row", Bone, is_index: true }
    BoneThickness { "bone_thickness", Bone }
    SurfaceModel { "surface_model", Bone }
    Surfaces { "surfaces", Bone, read: Read::WithBone }
    SurfaceSmoothing { "surface_smoothing", Bone }
    SurfaceSearch { "surface_search", Bone }
    Refine { "refine", Bone }
    RefineFrom { "refine_from", Bone }
    RemoveReverberation { "remove_reverberation", Bone }
    TravelTimes { "travel_times", Times }
    SoundSpeedMap { "sound_speed_map", Times, rival: Some(Setting::TravelTimes) }
}

impl Setting {
    pub fn name(self) -> &'static str {
        self.declaration().name
    }

    /// The setting of one of the core's names.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|setting| setting.name() == name)
    }

    pub fn part(self) -> Part {
        self.declaration().part
    }

    /// Whether a session of this plan can take a new value with no upload.
    pub fn changes_freely(self, plan: &Plan) -> bool {
        match self.declaration().read {
            Read::AtUpload => false,
            Read::Always => true,
            Read::WithBone => plan.medium.bone.is_some(),
            Read::WithFlow => plan.product.is_flow(),
            Read::WithMotion => plan.patch_layout().is_some(),
        }
    }
}
