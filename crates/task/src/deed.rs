//! What a user can ask for, or forbid.

use serde::{Deserialize, Serialize};

/// How much ordinary work a request brings with it, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Groundwork {
    None,
    /// Building, testing and running the project.
    Checks,
    /// That, and local git.
    Git,
    /// That, and editing the workspace.
    Edits,
}

/// How long the result of a deed stays.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Reversible,
    Final,
}

macro_rules! deeds {
    ($($deed:ident $name:literal $groundwork:ident $outcome:ident $label:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub(crate) enum Deed { $(#[serde(rename = $name)] $deed),* }

        impl Deed {
            pub(crate) const ALL: &[Self] = &[$(Self::$deed),*];

            fn row(self) -> (&'static str, Groundwork, Outcome, &'static str) {
                match self { $(Self::$deed => ($name, Groundwork::$groundwork, Outcome::$outcome, $label)),* }
            }
        }
    };
}

deeds! {
    Read "read" None Reversible "read";
    Check "check" Checks Reversible "build or test";
    Run "run" Checks Reversible "run";
    Use "use" Checks Reversible "use";
    Work "work" Edits Reversible "change";
    Edit "edit" Edits Reversible "change";
    Create "create" Edits Reversible "create";
    Update "update" Edits Reversible "change";
    Move "move" Edits Reversible "move or rename";
    Commit "commit" Git Reversible "commit";
    Git "git" Git Reversible "use git";
    Push "push" Git Final "push";
    OpenPr "open_pr" Git Final "open a pull request";
    Merge "merge" Git Final "merge";
    Discard "discard" Edits Final "discard";
    Delete "delete" Edits Final "delete";
    Install "install" Edits Reversible "install";
    Uninstall "uninstall" Edits Reversible "uninstall";
    Download "download" Edits Reversible "download";
    Upload "upload" Checks Final "upload";
    Deploy "deploy" Checks Final "deploy";
    Rollback "rollback" Git Final "roll back";
    Publish "publish" Git Final "publish";
    Restart "restart" Checks Reversible "restart";
    Start "start" Checks Reversible "start or turn on";
    Stop "stop" Checks Reversible "stop or turn off";
    Control "control" None Reversible "operate";
    Connect "connect" None Reversible "connect to";
    Interact "interact" None Reversible "operate the browser";
    Send "send" None Final "send";
    Draft "draft" Edits Reversible "draft";
    Comment "comment" None Final "comment";
    Invite "invite" None Final "invite";
    Remind "remind" None Reversible "set a reminder";
    Schedule "schedule" None Reversible "schedule";
    Remember "remember" None Reversible "remember";
    Share "share" None Final "give access";
    Revoke "revoke" None Final "take access away";
    Pay "pay" None Final "pay";
    Refund "refund" None Final "refund";
    Buy "buy" None Final "buy";
    Sell "sell" None Final "sell";
    Book "book" None Final "book";
    Cancel "cancel" None Final "cancel";
    Approve "approve" None Reversible "approve";
    Decline "decline" None Reversible "decline";
    Close "close" None Reversible "close";
    Archive "archive" Edits Reversible "archive";
    Other "other" Edits Reversible "do";
}

impl Deed {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|deed| deed.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        self.row().0
    }

    pub(crate) fn groundwork(self) -> Groundwork {
        self.row().1
    }

    /// Whether it can't be taken back. A permit for it is spent by use, and needs a draft's agreement.
    pub(crate) fn is_final(self) -> bool {
        self.row().2 == Outcome::Final
    }

    pub(crate) fn label(self) -> &'static str {
        self.row().3
    }

    pub(crate) fn changes_files(self) -> bool {
        matches!(self, Self::Work | Self::Edit | Self::Create | Self::Update | Self::Move)
    }

    /// Whether it is what an agent does all day in a workspace.
    pub(crate) fn is_everyday(self) -> bool {
        self.changes_files()
            || matches!(self, Self::Read | Self::Check | Self::Run | Self::Use | Self::Commit | Self::Git | Self::Other)
    }

    /// Whether the verb alone says what is meant, with no object: "push", but not "cancel".
    pub(crate) fn is_complete(self) -> bool {
        matches!(self, Self::Push | Self::OpenPr | Self::Merge | Self::Deploy | Self::Publish | Self::Discard)
    }

    /// Whether its object may end in a text that is to be passed on.
    pub(crate) fn carries_text(self) -> bool {
        matches!(self, Self::Send | Self::Draft | Self::Comment | Self::Remind | Self::Remember)
    }
}
