//! Finds out what an AnimationTree is doing with an animation, which the tree does not tell.

use godot::classes::AnimationTree;
use godot::prelude::*;

use crate::waits::any_object::AnyObject;
use crate::waits::sources::player::loops;

/// Where several nodes have the animation, the greatest of their states counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClipState {
    #[default]
    Absent,
    /// The animation rests at its end.
    Ended,
    /// A state machine is on its way to the animation.
    Coming,
    Playing,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct View {
    pub state: ClipState,
    /// The node that has the animation plays it over and over.
    pub loops: bool,
}

/// This is `BLEND_MODE_INTERPOLATED` of either blend space.
const INTERPOLATED: i64 = 0;
/// This is `AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO`.
const AUTO: i64 = 2;

/// A node of the graph. The node's parent keeps it alive.
struct Branch<'a> {
    tree: &'a Gd<AnimationTree>,
    node: AnyObject,
    /// The names of the node's parameters begin with this.
    path: String,
    /// The node has yet to be entered, so its parameters mean nothing.
    ahead: bool,
}

pub fn look(tree: &Gd<AnimationTree>, animation: &StringName) -> View {
    let root = tree.get_tree_root().map(|root| Branch {
        tree,
        node: AnyObject(root.instance_id()),
        path: "parameters/".to_owned(),
        ahead: false,
    });
    let (mut branches, mut best) = (Vec::from_iter(root), View::default());
    while let Some(branch) = branches.pop() {
        let is = |class| branch.node.is_a(&[class]);
        if is("AnimationNodeAnimation") {
            best = best.max(branch.view(animation));
        } else if is("AnimationNodeStateMachine") {
            branches.extend(branch.states());
        } else if is("AnimationNodeBlendTree") {
            branches.extend(branch.connected());
        } else if is("AnimationNodeBlendSpace1D") || is("AnimationNodeBlendSpace2D") {
            branches.extend(branch.points());
        }
    }
    best
}

fn object(value: Option<Variant>) -> Option<AnyObject> {
    value?.object_id().map(AnyObject)
}

fn names(list: Option<AnyArray>) -> Vec<StringName> {
    let list = list.iter().flat_map(|list| list.iter_shared());
    list.filter_map(|name| name.try_to_relaxed().ok()).collect()
}

impl Branch<'_> {
    fn parameter(&self, name: &str) -> Variant {
        self.tree.get(&format!("{}{name}", self.path))
    }

    fn child(&self, getter: &str, key: Variant, ahead: bool) -> Option<Self> {
        Some(Self {
            tree: self.tree,
            path: format!("{}{key}/", self.path),
            node: object(self.node.call(getter, &[key]))?,
            ahead: self.ahead || ahead,
        })
    }

    fn named(&self, name: &StringName, ahead: bool) -> Option<Self> {
        let exists = self.node.ask("has_node", &[name.to_variant()]) == Some(true);
        exists.then(|| self.child("get_node", name.to_variant(), ahead))?
    }

    fn view(&self, animation: &StringName) -> View {
        if self.node.get::<StringName>("get_animation").as_ref() != Some(animation) {
            return View::default();
        }
        let [position, length] = ["current_position", "current_length"]
            .map(|name| self.parameter(name).try_to::<f64>().unwrap_or(0.0));
        let loops = if self.node.is("is_using_custom_timeline") {
            self.node.get("get_loop_mode") != Some(0)
        } else {
            loops(self.tree, animation)
        };
        let state = if self.ahead {
            ClipState::Coming
        } else if length > 0.0 && position >= length - 1e-5 && !loops {
            ClipState::Ended
        } else {
            ClipState::Playing
        };
        View { state, loops }
    }

    /// Gives the states that play, and those that will be reached if nothing more is asked.
    fn states(&self) -> Vec<Self> {
        let (mut playing, mut coming) = (Vec::new(), Vec::new());
        match object(Some(self.parameter("playback"))) {
            _ if self.ahead => coming = names(self.node.get("get_node_list")),
            Some(playback) if playback.is("is_playing") => {
                let getters = ["get_current_node", "get_fading_from_node"];
                playing.extend(getters.iter().filter_map(|it| playback.get(it)));
                coming = names(playback.get("get_travel_path"));
                let goal = coming.last().or(playing.first()).cloned();
                coming.extend(goal.into_iter().flat_map(|goal| self.following(goal)));
            }
            _ => {}
        }
        let playing = playing.iter().filter_map(|name| self.named(name, false));
        let coming = coming.iter().filter_map(|name| self.named(name, true));
        playing.chain(coming).collect()
    }

    /// Gives the states to which the machine goes on by itself from `start`.
    fn following(&self, start: StringName) -> Vec<StringName> {
        let count = self.node.get("get_transition_count").unwrap_or(0);
        let (mut open, mut reached) = (vec![start], Vec::new());
        while let Some(state) = open.pop() {
            for index in (0..count).map(|index: i64| [index.to_variant()]) {
                let end = |getter| self.node.ask::<StringName>(getter, &index);
                if end("get_transition_from").as_ref() == Some(&state)
                    && let Some(to) = end("get_transition_to").filter(|to| !reached.contains(to))
                    && object(self.node.call("get_transition", &index))
                        .is_some_and(|transition| self.is_automatic(transition))
                {
                    reached.push(to.clone());
                    open.push(to);
                }
            }
        }
        reached
    }

    fn is_automatic(&self, transition: AnyObject) -> bool {
        let text = |getter| transition.get::<GString>(getter).unwrap_or_default();
        let condition = text("get_advance_condition");
        let is_met = || {
            self.parameter(&format!("conditions/{condition}"))
                .booleanize()
        };
        transition.get("get_advance_mode") == Some(AUTO)
            && text("get_advance_expression").is_empty()
            && (condition.is_empty() || is_met())
    }

    /// Gives the nodes of a blend tree that reach its output.
    fn connected(&self) -> Vec<Self> {
        // Each connection is a node, the number of its input, and the node that feeds the input.
        let list = self.node.object().map(|it| it.get("node_connections"));
        let list = list.and_then(|list| list.try_to::<AnyArray>().ok());
        let list: Vec<_> = list.iter().flat_map(|it| it.iter_shared()).collect();
        let mut reached = Vec::from_iter(self.named(&"output".into(), false));
        let mut open = vec![(0, "output".to_owned())];
        while let Some((index, name)) = open.pop() {
            for connection in list.as_chunks::<3>().0 {
                let [to, input, from] = connection;
                if to.to_string() == name
                    && reached.get(index).is_some_and(|it| it.uses_input(input))
                    && let Some(source) = self.child("get_node", from.clone(), false)
                {
                    open.push((reached.len(), from.to_string()));
                    reached.push(source);
                }
            }
        }
        reached
    }

    fn uses_input(&self, input: &Variant) -> bool {
        if self.ahead {
            true
        } else if self.node.is_a(&["AnimationNodeOneShot"]) {
            !input.booleanize() || self.parameter("active").booleanize()
        } else if self.node.is_a(&["AnimationNodeTransition"]) {
            self.parameter("current_index") == *input
        } else {
            true
        }
    }

    /// A discrete blend space plays only its closest point.
    fn points(&self) -> Vec<Self> {
        let count = self.node.get("get_blend_point_count").unwrap_or(0);
        let is_discrete = !self.ahead && self.node.get("get_blend_mode") != Some(INTERPOLATED);
        let plays = |index: &i64| !is_discrete || self.parameter("closest") == index.to_variant();
        let point = |index: i64| {
            let mut point = self.child("get_blend_point_node", index.to_variant(), false)?;
            // From Godot 4.7 on, a point has a name, and its parameters go by that name.
            if self.node.object()?.has_method("get_blend_point_name") {
                let name = self
                    .node
                    .call("get_blend_point_name", &[index.to_variant()])?;
                point.path = format!("{}{name}/", self.path);
            }
            Some(point)
        };
        (0..count).filter(plays).filter_map(point).collect()
    }
}
