//! The pairs, among some that are possible, whose gains add up to the most.

use std::collections::BTreeMap;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use crate::error::Result;
use crate::{limits, memory};

/// A pair that is possible: one of each side, and a positive gain.
#[derive(Clone, Copy)]
pub struct Link {
    pub ends: [usize; 2],
    pub gain: f64,
}

/// The best pairs, in which nothing is used twice. `counts` are the sizes of the two sides.
pub fn assign(mut links: Vec<Link>, counts: [usize; 2]) -> Result<Vec<Link>> {
    // The work grows with the cube of the size, so each group that no link leaves is solved alone.
    let mut parents: Vec<usize> = (0..counts[0] + counts[1]).collect();
    for link in &links {
        let roots = [link.ends[0], counts[0] + link.ends[1]].map(|node| root(&mut parents, node));
        parents[roots[1]] = roots[0];
    }
    let groups: Vec<usize> = (0..counts[0]).map(|node| root(&mut parents, node)).collect();
    links.sort_unstable_by_key(|link| (groups[link.ends[0]], link.ends));
    let mut pairs = Vec::new();
    for group in links.chunk_by(|a, b| groups[a.ends[0]] == groups[b.ends[0]]) {
        pairs.extend(best_of(group)?);
    }
    Ok(pairs)
}

fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}

fn best_of(links: &[Link]) -> Result<Vec<Link>> {
    if let [only] = links {
        return Ok(vec![*only]);
    }
    let mut indices = [BTreeMap::new(), BTreeMap::new()];
    let mut cell_of = |link: &Link| {
        [0, 1].map(|side| {
            let next = indices[side].len();
            *indices[side].entry(link.ends[side]).or_insert(next)
        })
    };
    let cells: Vec<[usize; 2]> = memory::collected("links", links.iter().map(&mut cell_of))?;
    let size = indices[0].len().max(indices[1].len());
    if size > limits::RIVALS {
        return greedy(links, &cells, size);
    }
    memory::expect_room("links", size * size * size_of::<i64>())?;
    let mut gains = Matrix::new_square(size, 0);
    for (link, &[row, column]) in links.iter().zip(&cells) {
        gains[(row, column)] = 1 + (link.gain * 1e9) as i64;
    }
    let (_, columns) = kuhn_munkres(&gains);
    Ok(links.iter().zip(&cells).filter(|(_, [row, column])| columns[*row] == *column).map(|(link, _)| *link).collect())
}

/// A group that is too large to solve takes its links from the best.
fn greedy(links: &[Link], cells: &[[usize; 2]], size: usize) -> Result<Vec<Link>> {
    let mut order = memory::collected("links", 0..links.len())?;
    order.sort_unstable_by(|&a, &b| links[b].gain.total_cmp(&links[a].gain).then(a.cmp(&b)));
    let mut is_taken = vec![[false; 2]; size];
    order.retain(|&link| {
        let [row, column] = cells[link];
        let is_free = !is_taken[row][0] && !is_taken[column][1];
        if is_free {
            (is_taken[row][0], is_taken[column][1]) = (true, true);
        }
        is_free
    });
    Ok(order.into_iter().map(|link| links[link]).collect())
}

#[cfg(test)]
mod tests {
    use super::{Link, assign};

    #[test]
    fn the_best_link_gives_way_to_two_good_ones_and_not_to_two_poor_ones() {
        for (other, expected) in [(0.6, vec![[0, 1], [1, 0], [2, 3]]), (0.4, vec![[0, 0], [2, 3]])] {
            let links = [([0, 0], 0.9), ([0, 1], other), ([1, 0], other), ([2, 3], 0.1)];
            let chosen = assign(links.map(|(ends, gain)| Link { ends, gain }).into(), [3, 4]).unwrap();
            assert_eq!(chosen.iter().map(|link| link.ends).collect::<Vec<_>>(), expected);
        }
    }
}
