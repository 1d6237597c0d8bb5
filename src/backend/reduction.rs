//! What becomes of a pixel's delayed traces.

use crate::model::{Beamformer, Keep, Plan, Product};

/// What is done with a pixel's values, one for each receiver. `kernels/receivers.cu` knows these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Sum = 0,
    Keep = 1,
    /// The coherence factor itself.
    Coherence = 2,
    /// The sum times the coherence factor.
    CoherenceWeighted = 3,
    Dmas = 4,
    MinimumVariance = 5,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reduction {
    /// Whether each transmit has its own image. Otherwise they are summed before the receivers are.
    pub keeps_transmits: bool,
    pub receivers: Rule,
    /// For minimum variance: the subarrays' length, as a share of the receivers that have weight.
    pub subarray: f64,
    /// And the diagonal loading, as a share of the mean eigenvalue.
    pub loading: f64,
}

impl Reduction {
    pub const SUM_ALL: Self = Self { keeps_transmits: false, receivers: Rule::Sum, subarray: 0.0, loading: 0.0 };

    pub fn of(plan: &Plan) -> Self {
        let by = |receivers| Self { keeps_transmits: plan.keep == Keep::Transmits, receivers, ..Self::SUM_ALL };
        match (plan.product, plan.keep, plan.beamformer) {
            (Product::Times, ..) => Self::SUM_ALL,
            (Product::Coherence, ..) => by(Rule::Coherence),
            (_, Keep::Receivers, _) => by(Rule::Keep),
            (.., Beamformer::DelayAndSum) => by(Rule::Sum),
            (.., Beamformer::CoherenceFactor) => by(Rule::CoherenceWeighted),
            (.., Beamformer::DelayMultiplyAndSum) => by(Rule::Dmas),
            (.., Beamformer::MinimumVariance { subarray, loading }) => {
                Self { subarray, loading, ..by(Rule::MinimumVariance) }
            }
        }
    }

    /// The subarrays' length where `receivers` have weight.
    pub fn subarray_length(&self, receivers: usize) -> usize {
        ((self.subarray * receivers as f64).round() as usize).max(1)
    }
}
