//! Links the bubbles of successive frames into tracks.
//!
//! One measurement decides each link, each start and each track that is kept: its evidence, the logarithm of how much
//! likelier its bubbles are to be one bubble than to lie there by chance. It has no scale of speed or of density.

use super::assign::{Link, assign};
use super::crowd::{Bubble, Crowd, Point};
use super::motion::{Motion, of_any_scale};
use crate::error::Result;
use crate::{limits, memory};

/// The evidence that a link needs, and that a start needs from the bubbles that it leads to.
const LINK: f64 = -1.0;
const START: f64 = 3.0;
/// The evidence that a whole track needs. Chance reaches it from under one point in 20,000.
const TRACK: f64 = 10.0;
/// What a track's evidence loses for each frame that it lacks.
const GAP: f64 = 1.5;
/// A start is followed for this many bubbles before it is judged, unless its evidence falls this low.
const TRIAL: usize = 8;
const HOPELESS: f64 = -7.0;
/// Bubbles in ranks fit a hop from rank to rank as well as their true step. So a start's gain is divided by 1 and this
/// share of what its first link has less evidence than a link to the nearest bubble.
const DETOUR: f64 = 0.07;
/// However empty the frame, a bubble misses its forecast by no more than this distance, or half its width if that is
/// more, and this share of its travel.
const JITTER_M: f64 = 0.3e-3;
const STRAY: f64 = 0.5;
/// A track is offered this many of the bubbles nearest its forecast.
const OFFERS: usize = 4;

#[derive(Clone, Copy)]
pub struct Rules {
    /// The furthest that a bubble moves from one frame to the next.
    pub reach_m: f64,
    /// The most frames in a row that a track may lack.
    pub gap: usize,
    /// The fewest bubbles in a track.
    pub shortest: usize,
    /// The width of a bubble's spot, or 0 if it is not known.
    pub width_m: f64,
    /// A start tries this many of the nearest free bubbles within its reach.
    pub tries: usize,
}

impl Rules {
    /// A track of under five bubbles cannot prove itself, so whoever asks for those gets them on less evidence.
    fn proof(&self) -> f64 {
        TRACK * ((self.shortest as f64 - 3.0) / 2.0).min(1.0)
    }
}

/// The track of each point, as the index of its first. The points are in the frames' order.
pub fn track(points: &[Point], rules: Rules) -> Result<Vec<usize>> {
    let mut firsts: Vec<Option<usize>> = memory::filled("tracks", points.len(), None)?;
    // The first round takes only long tracks. The crowd that it leaves is thinner, so a fast bubble that crosses a bed
    // of slow ones stands out in the second.
    for rules in [Rules { shortest: rules.shortest.max(TRIAL), ..rules }, rules] {
        let crowd = Crowd::of(points, |point| firsts[point].is_none())?;
        let Linker { owners, tracks, .. } = Linker::run(&crowd, rules)?;
        for (bubble, owner) in crowd.bubbles.iter().zip(owners) {
            let is_proven = |track: &&Track| track.bubbles >= rules.shortest && track.evidence >= rules.proof();
            firsts[bubble.point] = owner.map(|owner| &tracks[owner]).filter(is_proven).map(|track| track.first);
        }
    }
    memory::collected("tracks", firsts.into_iter().enumerate().map(|(point, first)| first.unwrap_or(point)))
}

struct Track {
    /// Its first point.
    first: usize,
    bubbles: usize,
    evidence: f64,
}

struct Linker<'a> {
    crowd: &'a Crowd,
    rules: Rules,
    /// Each bubble's track.
    owners: Vec<Option<usize>>,
    tracks: Vec<Track>,
    /// The tracks that may still go on.
    open: Vec<(usize, Motion)>,
}

impl<'a> Linker<'a> {
    fn run(crowd: &'a Crowd, rules: Rules) -> Result<Self> {
        let owners = memory::filled("tracks", crowd.bubbles.len(), None)?;
        let mut linker = Self { crowd, rules, owners, tracks: Vec::new(), open: Vec::new() };
        for slot in 1..crowd.frames.len() {
            linker.extend(slot)?;
            // With no velocity to go by, a link across a gap is a guess.
            if crowd.frame(slot) == crowd.frame(slot - 1) + 1 {
                linker.start(slot)?;
            }
        }
        Ok(linker)
    }

    /// Gives a frame's bubbles to the open tracks.
    fn extend(&mut self, slot: usize) -> Result<()> {
        let (crowd, gap) = (self.crowd, self.rules.gap);
        let (frame, present) = (crowd.frame(slot), crowd.frames[slot].clone());
        self.open.retain(|(_, motion)| frame - motion.last.frame <= gap + 1);
        let (mut links, mut near) = (Vec::new(), Vec::new());
        for (end, (_, motion)) in self.open.iter().enumerate() {
            for (bubble, evidence) in self.offers(motion, slot, OFFERS, &mut near) {
                let gain = evidence - LINK;
                memory::push("links", &mut links, Link { ends: [end, bubble - present.start], gain })?;
            }
        }
        for Link { ends: [end, bubble], gain } in assign(links, [self.open.len(), present.len()])? {
            let ((owner, motion), bubble) = (&mut self.open[end], present.start + bubble);
            let track = &mut self.tracks[*owner];
            track.evidence += gain + LINK - GAP * (frame - motion.last.frame - 1) as f64;
            track.bubbles += 1;
            motion.follow(&crowd.bubbles[bubble]);
            self.owners[bubble] = Some(*owner);
        }
        Ok(())
    }

    /// The bubbles of a frame that could go on with a track, each with its evidence.
    fn offers(
        &self,
        motion: &Motion,
        slot: usize,
        count: usize,
        near: &mut Vec<(f64, usize)>,
    ) -> impl Iterator<Item = (usize, f64)> {
        let (crowd, frame) = (self.crowd, self.crowd.frame(slot));
        let (forecast, reach_m) = (motion.forecast(frame), (frame - motion.last.frame) as f64 * self.rules.reach_m);
        let is_within = |bubble: usize| (crowd.bubbles[bubble].place_m - motion.last.place_m).norm() <= reach_m;
        let slack_m = JITTER_M.max(self.rules.width_m / 2.0) + STRAY * (forecast - motion.last.place_m).norm();
        crowd.nearest(slot, forecast, slack_m, count, is_within, near);
        let weighed = near.iter().map(move |&(_, bubble)| (bubble, motion.evidence(&crowd.bubbles[bubble])));
        weighed.filter(|&(_, evidence)| evidence > LINK)
    }

    /// Pairs the free bubbles of a frame with those of the frame before, by where each pair leads.
    fn start(&mut self, slot: usize) -> Result<()> {
        let (crowd, Rules { reach_m, tries, .. }) = (self.crowd, self.rules);
        let (before, present) = (crowd.frames[slot - 1].clone(), crowd.frames[slot].clone());
        let is_free = |bubble: usize| self.owners[bubble].is_none();
        let (mut links, mut seconds, mut near, mut tried) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let least = START.min(self.rules.proof());
        for first in before.clone().filter(|&first| is_free(first)) {
            crowd.nearest(slot, crowd.bubbles[first].place_m, reach_m, tries, is_free, &mut seconds);
            tried += seconds.len();
            limits::check("possible links into a frame", tried, limits::RIVALS.pow(2), "Lower '`max_speed`'.")?;
            for &(_, second) in &seconds {
                if let Some(evidence) = self.trial([first, second], slot, least, &mut near) {
                    let ends = [first - before.start, second - present.start];
                    let step = |second: usize| self.of_step(&crowd.bubbles[first], &crowd.bubbles[second]);
                    let detour = (step(seconds[0].1) - step(second)).max(0.0);
                    let gain = (evidence - least) / (1.0 + DETOUR * detour);
                    memory::push("links", &mut links, Link { ends, gain })?;
                }
            }
        }
        for Link { ends, .. } in assign(links, [before.len(), present.len()])? {
            let pair = [before.start + ends[0], present.start + ends[1]];
            let ([first, second], owner) = (pair.map(|bubble| &crowd.bubbles[bubble]), self.tracks.len());
            let track = Track { first: first.point, bubbles: 2, evidence: self.of_step(first, second) };
            memory::push("tracks", &mut self.tracks, track)?;
            memory::push("tracks", &mut self.open, (owner, Motion::between(first, second, crowd.axes)))?;
            pair.into_iter().for_each(|bubble| self.owners[bubble] = Some(owner));
        }
        Ok(())
    }

    /// The evidence of a track's first link.
    fn of_step(&self, first: &Bubble, second: &Bubble) -> f64 {
        of_any_scale((second.place_m - first.place_m).norm(), self.crowd.axes).ln() - second.crowding
    }

    /// The evidence of a pair and of the bubbles that it leads to, if that is over `least`. Its second is in `slot`.
    fn trial(&self, pair: [usize; 2], slot: usize, least: f64, near: &mut Vec<(f64, usize)>) -> Option<f64> {
        let crowd = self.crowd;
        let [first, second] = pair.map(|bubble| &crowd.bubbles[bubble]);
        let (mut motion, mut evidence) = (Motion::between(first, second, crowd.axes), self.of_step(first, second));
        let (mut path, mut count) = ([second; TRIAL - 1], 1);
        for slot in slot + 1..crowd.frames.len() {
            let lacking = crowd.frame(slot) - motion.last.frame - 1;
            if lacking > self.rules.gap || count == path.len() || evidence - GAP * (lacking as f64) < HOPELESS {
                break;
            }
            let nearest = self.offers(&motion, slot, 1, near).next();
            if let Some((bubble, more)) = nearest {
                (path[count], evidence) = (&crowd.bubbles[bubble], evidence + more - GAP * lacking as f64);
                motion.follow(path[count]);
                count += 1;
            }
        }
        (evidence > least && self.leads_back(&path[..count], first)).then_some(evidence)
    }

    /// Whether a path, followed backwards, comes to `first`. A false point beside a real track leads into it, but the
    /// track does not lead back to the point.
    fn leads_back(&self, path: &[&Bubble], first: &Bubble) -> bool {
        let [rest @ .., before_last, last] = path else { return true };
        let mut motion = Motion::between(last, before_last, self.crowd.axes);
        rest.iter().rev().for_each(|bubble| motion.follow(bubble));
        motion.evidence(first) > LINK
    }
}
