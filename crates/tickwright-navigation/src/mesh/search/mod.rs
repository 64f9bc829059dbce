//! The shortest path, at any angle and seen from above.
//!
//! It is A* over cones of sight, after Cui, Harabor and Grastien's Polyanya. A cone spreads from a *root*
//! through one polygon after another. A shortest path turns only at corners, so each corner that a cone
//! sees becomes a root, and looks on into what it hid. The end of a jump is a root that looks all round.

mod cone;
mod scratch;

use tickwright_core::math::DVec2;

use self::cone::Cone;
pub use self::scratch::Scratch;
use self::scratch::{Node, Root, RootKind, View};
use super::surface::{Islands, Jumps, Location, Surface};

pub struct Route {
    /// After the start.
    pub stops: Vec<Stop>,
    pub effort: u32,
}

pub struct Stop {
    pub at: Location,
    pub is_jump: bool,
}

pub struct Search<'a> {
    pub surface: &'a Surface,
    pub jumps: &'a Jumps,
    pub islands: &'a Islands,
    pub scratch: &'a mut Scratch,
    /// It is strictly inside its polygon.
    pub goal: Location,
    pub effort: u32,
}

impl Search<'_> {
    /// The start is strictly inside its polygon.
    pub fn run(mut self, start: Location) -> Option<Route> {
        self.scratch.reset(self.surface.edges.len() + self.jumps.all.len());
        let first = Root { at: start, kind: RootKind::Start, cost: 0.0, parent: 0 };
        self.scratch.push_root(first, self.goal.point);
        while let Some(node) = self.scratch.pop() {
            match node {
                Node::View(view) => self.follow(view),
                Node::Root(index) => match self.root(index).kind {
                    RootKind::Goal => return Some(self.route_to(index)),
                    RootKind::Corner(wall) => self.turn(index, wall),
                    RootKind::Takeoff(jump) => self.jump(index, jump),
                    RootKind::Start | RootKind::Landing(_) => self.look_all_round(index),
                },
            }
            self.queue_views();
        }
        None
    }

    fn root(&self, index: u32) -> Root {
        self.scratch.roots[index as usize]
    }

    /// Looks through one polygon after another, until the view splits or ends.
    fn follow(&mut self, mut view: View) {
        loop {
            let polygon = self.surface.edge(view.edge).polygon;
            self.look_into(polygon, view.root, view.cone, Some(view.edge));
            let [only] = self.scratch.views[..] else { return };
            self.scratch.views.clear();
            view = only;
        }
    }

    fn turn(&mut self, index: u32, wall: u32) {
        let root = self.root(index);
        if root.cost > self.scratch.least_cost(wall) {
            return;
        }
        let surface = self.surface;
        let heading = root.at.point - self.root(root.parent).at.point;
        let Some(shadow) = Cone::shadow(heading, surface.walls_at(wall)) else { return };
        for edge in surface.fan_from(wall) {
            self.look_into(surface.edge(edge).polygon, index, shadow, None);
        }
    }

    fn jump(&mut self, takeoff: u32, index: u32) {
        let cost = self.root(takeoff).cost;
        if cost > self.scratch.least_cost(self.place_of_jump(index)) {
            return;
        }
        let jump = &self.jumps.all[index as usize];
        let at = Location { point: self.surface.nudged(jump.to), ..jump.to };
        let kind = RootKind::Landing(index);
        let landing = Root { at, kind, cost: cost + jump.cost, parent: takeoff };
        self.scratch.push_root(landing, self.goal.point);
    }

    fn look_all_round(&mut self, index: u32) {
        let surface = self.surface;
        let Location { polygon, point } = self.root(index).at;
        self.effort = self.effort.saturating_add(1);
        self.see_targets(polygon, index, |_| true);
        for edge in surface.face(polygon).edges.clone() {
            self.see_vertex(edge, index);
            if let Some(twin) = surface.edge(edge).across.get() {
                let cone = Cone {
                    right: surface.edge(edge).from - point,
                    left: surface.end(edge) - point,
                };
                self.scratch.views.push(View { root: index, edge: twin, cone });
            }
        }
    }

    /// Sees what a cone holds of a polygon, and notes the views that leave it.
    fn look_into(&mut self, polygon: u32, root: u32, cone: Cone, entry: Option<u32>) {
        let surface = self.surface;
        let apex = self.root(root).at.point;
        self.effort = self.effort.saturating_add(1);
        self.see_targets(polygon, root, |point| cone.bearing(point - apex).is_inside());

        let edges = surface.face(polygon).edges.clone();
        let next = |edge: u32| if edge + 1 == edges.end { edges.start } else { edge + 1 };
        // The ends of the edge that it came in by were seen from the polygon before.
        let mut edge = entry.map_or(edges.start, next);
        let last = entry.unwrap_or(edges.start);
        let mut from = cone.bearing(surface.edge(edge).from - apex);
        loop {
            let following = next(edge);
            let to = cone.bearing(surface.edge(following).from - apex);
            if let Some(twin) = surface.edge(edge).across.get()
                && let Some(cone) = cone.through(from, to)
            {
                self.scratch.views.push(View { root, edge: twin, cone });
            }
            if to.is_inside() && entry != Some(following) {
                self.see_vertex(following, root);
            }
            if following == last {
                return;
            }
            edge = following;
            from = to;
        }
    }

    /// A root sees the start of this edge.
    fn see_vertex(&mut self, edge: u32, parent: u32) {
        let edge = self.surface.edge(edge);
        let Some(wall) = edge.corner.get() else { return };
        let root = self.root(parent);
        let heading = edge.from - root.at.point;
        let cost = root.cost + heading.length();
        // A way there that cannot go on round the corner still rules out every longer way that could.
        if self.scratch.improves(wall, cost)
            && Cone::shadow(heading, self.surface.walls_at(wall)).is_some()
        {
            let at = Location { polygon: edge.polygon, point: edge.from };
            let corner = Root { at, kind: RootKind::Corner(wall), cost, parent };
            self.scratch.push_root(corner, self.goal.point);
        }
    }

    /// Goes to the goal and to the jumps, if they are in this polygon and in sight.
    fn see_targets(&mut self, polygon: u32, parent: u32, is_in_sight: impl Fn(DVec2) -> bool) {
        let root = self.root(parent);
        let cost_to = |at: Location| root.cost + root.at.point.distance(at.point);
        let goal = self.goal;
        if polygon == goal.polygon && is_in_sight(goal.point) {
            let end = Root { at: goal, kind: RootKind::Goal, cost: cost_to(goal), parent };
            self.scratch.push_root(end, goal.point);
        }
        for index in self.jumps.starting_in(polygon) {
            let jump = &self.jumps.all[index];
            let at = Location { point: self.surface.nudged(jump.from), ..jump.from };
            if is_in_sight(at.point)
                && jump.is_open(self.surface)
                && self.islands.connects(jump.to.polygon, goal.polygon)
                && self.scratch.improves(self.place_of_jump(index as u32), cost_to(at))
            {
                let kind = RootKind::Takeoff(index as u32);
                self.scratch.push_root(Root { at, kind, cost: cost_to(at), parent }, goal.point);
            }
        }
    }

    /// Among the places that the search reaches, jumps are numbered after corners.
    fn place_of_jump(&self, index: u32) -> u32 {
        self.surface.edges.len() as u32 + index
    }

    fn queue_views(&mut self) {
        while let Some(view) = self.scratch.views.pop() {
            let root = self.root(view.root);
            // The edge belongs to the polygon beyond, so its end is on the root's right.
            let ends = [self.surface.end(view.edge), self.surface.edge(view.edge).from];
            let apex = root.at.point;
            let rest = view.cone.distance_by(ends.map(|end| end - apex), self.goal.point - apex);
            self.scratch.push(Node::View(view), root.cost + rest);
        }
    }

    fn route_to(&self, mut index: u32) -> Route {
        let mut stops = Vec::new();
        loop {
            let root = self.root(index);
            stops.push(match root.kind {
                RootKind::Start => break,
                RootKind::Corner(_) | RootKind::Goal => Stop { at: root.at, is_jump: false },
                RootKind::Takeoff(jump) => {
                    Stop { at: self.jumps.all[jump as usize].from, is_jump: false }
                }
                RootKind::Landing(jump) => {
                    Stop { at: self.jumps.all[jump as usize].to, is_jump: true }
                }
            });
            index = root.parent;
        }
        stops.reverse();
        Route { stops, effort: self.effort }
    }
}
