//! What to watch around a call that no sandbox sees.

use hermes_gate_action::paths::{AbsPath, Extent, Files, Layout};
use hermes_gate_action::{Access, Action, Actor, Context, Effect, Part, Risk};

use crate::{Comparison, Named, Place, Watched};

impl Place {
    /// With the repository's other worktrees that `action` works in.
    pub fn with_worktrees(mut self, action: &Action, context: Context<'_>) -> Self {
        let named = action
            .effects()
            .filter_map(|effect| if let Effect::File(_, files) = effect { Some(&files.path) } else { None });
        for path in named.chain([context.cwd]) {
            if !self.roots.iter().any(|root| path.is_within(root)) && context.counterpart(path).is_some() {
                let mut folders = std::iter::successors(Some(path.clone()), AbsPath::parent);
                self.roots.extend(folders.find(|folder| context.disk.entry(folder.join(".git").as_str()).is_some()));
            }
        }
        self
    }
}

impl Watched {
    /// Where an action's changes must be looked for, if no sandbox sees them.
    pub fn of(action: &Action, layout: &Layout) -> Self {
        let mut watched = Self::default();
        for (part, effect) in action.parts.iter().flat_map(|part| part.effects.iter().map(move |effect| (part, effect)))
        {
            let comparison = comparison(part, effect);
            watched.workspace = watched.workspace.max(comparison);
            if let Effect::File(access @ (Access::Write | Access::Delete), files) = effect {
                // A formatter is given the whole project, and needs no copy of its largest files.
                let is_sweep =
                    *access == Access::Write && files.extent != Extent::One && layout.roots.contains(&files.path);
                watched.named.extend((!is_sweep && !files.path.is_stream()).then(|| named(files)));
            }
        }
        watched
    }
}

fn comparison(part: &Part, effect: &Effect) -> Comparison {
    let is_tool = matches!(part.actor, Actor::Builtin | Actor::Tool(_));
    match effect {
        Effect::Act(act) if act.risk == Risk::Destructive && part.actor == Actor::Program("git clean".into()) => {
            Comparison::Whole
        }
        Effect::Unknown(_) => Comparison::AsFarAsFits,
        Effect::Act(act) if !is_tool && act.risk > Risk::Inspect => Comparison::AsFarAsFits,
        Effect::File(Access::Write | Access::Delete, files) if !is_tool && !files.path.is_stream() => {
            Comparison::AsFarAsFits
        }
        _ => Comparison::None,
    }
}

fn named(files: &Files) -> Named {
    let (glob, tree) = match &files.extent {
        Extent::One => (None, false),
        Extent::Tree => (None, true),
        Extent::Matching { glob, tree } => (Some(glob.clone()), *tree),
    };
    Named { path: files.path.clone(), glob, tree }
}
