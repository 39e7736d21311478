//! What a user can ask for, and the capabilities that each request reaches.

use hermes_gate_action::words::listed;
use serde::{Deserialize, Serialize};

/// How much ordinary work a deed brings with it, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Groundwork {
    None,
    /// Building, testing and running the project.
    Checks,
    /// That, and local git.
    Git,
    /// That, and editing the workspace.
    Edits,
}

macro_rules! deeds {
    ($($deed:ident $name:literal $groundwork:ident $label:literal $reach:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) enum Deed { $($deed),* }

        impl Deed {
            pub(super) const ALL: &[Self] = &[$(Self::$deed),*];

            fn row(self) -> (&'static str, Groundwork, &'static str, &'static str) {
                match self { $(Self::$deed => ($name, Groundwork::$groundwork, $label, $reach)),* }
            }
        }
    };
}

// The last column lists what the deed reaches. A bare verb counts only for a thing that the user's words name;
// `*.verb` counts in every family, and `family.verb` in that one.
deeds! {
    Read "read" None "read" "";
    Check "check" Checks "build, test or check" "";
    Run "run" Checks "run" "run start";
    Use "use" Checks "use" "";
    Work "work" Edits "edit" "update write close";
    Tidy "tidy" Edits "clean up" "";
    Create "create" Edits "create" "create draft update write upload control";
    Update "update" Edits "change" "update write close control";
    Git "git" Git "use git" "";
    Push "push" Git "push" "git.push repo.push publish";
    Merge "merge" Git "merge" "*.merge";
    Discard "discard" Edits "discard or undo" "git.discard rollback";
    Delete "delete" Edits "delete" "delete remove revoke";
    Install "install" Edits "install" "package.install";
    Uninstall "uninstall" Edits "uninstall" "package.remove uninstall";
    Download "download" Edits "download" "";
    Upload "upload" Checks "upload" "*.upload network.send create";
    Deploy "deploy" Checks "deploy" "*.deploy";
    Rollback "rollback" Git "roll back" "*.rollback";
    Publish "publish" Git "publish" "*.publish release.create social.send social.create";
    Restart "restart" Checks "restart" "restart";
    Start "start" Checks "start or turn on" "start control update music.control";
    Stop "stop" Checks "stop or turn off" "stop kill control update music.control";
    Control "control" None "operate" "control update";
    Connect "connect" None "connect to" "remote.run";
    Interact "interact" None "operate the browser" "browser.interact";
    Send "send" None "send" "*.send email.draft comment social.create";
    Draft "draft" Edits "draft" "*.draft";
    Comment "comment" None "comment" "*.comment *.react";
    Invite "invite" None "invite" "*.invite calendar.create calendar.update share";
    Remind "remind" None "set a reminder" "issue.create calendar.create schedule.create";
    Schedule "schedule" None "schedule" "calendar.create schedule.create book";
    Remember "remember" None "remember" "memory.update";
    Share "share" None "give access" "*.share *.grant access.change send";
    Revoke "revoke" None "take access away" "*.revoke *.grant access.change";
    Pay "pay" None "pay" "*.pay payment.send";
    Refund "refund" None "refund" "*.refund";
    Buy "buy" None "buy" "*.buy shop.create";
    Sell "sell" None "sell" "*.sell";
    Book "book" None "book" "*.book booking.create calendar.create";
    Cancel "cancel" None "cancel" "cancel delete stop decline";
    Approve "approve" None "approve" "calendar.approve approve update";
    Decline "decline" None "decline" "calendar.decline calendar.approve decline update";
    Close "close" None "close" "close update control";
    Archive "archive" Edits "archive" "archive update";
    Proceed "proceed" Edits "go ahead" "";
    Other "other" Edits "do" "";
}

/// How a deed reaches a capability.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Not,
    /// For a thing that the user's words name.
    IfNamed,
    Always,
}

impl Deed {
    pub(super) fn name(self) -> &'static str {
        self.row().0
    }

    pub(super) fn groundwork(self) -> Groundwork {
        self.row().1
    }

    pub(super) fn label(self) -> &'static str {
        self.row().2
    }

    pub(super) fn reach(self, family: &str, verb: &str) -> Reach {
        let reach = self.row().3;
        let always = reach.split(' ').filter_map(|entry| entry.split_once('.'));
        if always.into_iter().any(|entry| entry.1 == verb && (entry.0 == "*" || entry.0 == family)) {
            Reach::Always
        } else if listed(reach, verb) {
            Reach::IfNamed
        } else {
            Reach::Not
        }
    }

    /// Whether it is mostly about the workspace, so that little is lost by taking a remark for it.
    pub(super) fn is_everyday(self) -> bool {
        matches!(self, Self::Read | Self::Check | Self::Use | Self::Other | Self::Proceed) || self.changes_files()
    }

    /// Whether its object may end in a text that is to be passed on.
    pub(super) fn carries_text(self) -> bool {
        matches!(self, Self::Send | Self::Draft | Self::Comment | Self::Remind | Self::Remember)
    }

    pub(super) fn changes_files(self) -> bool {
        matches!(self, Self::Work | Self::Tidy | Self::Create | Self::Update)
    }

    /// Whether it takes finished work further.
    pub(super) fn is_release(self) -> bool {
        matches!(self, Self::Git | Self::Push | Self::Merge | Self::Deploy | Self::Publish)
    }

    /// Whether it is done to one thing that is already there, which the user then names.
    pub(super) fn picks_one(self) -> bool {
        use Deed::{
            Archive, Cancel, Close, Control, Delete, Install, Restart, Rollback, Run, Start, Stop, Uninstall, Update,
        };
        matches!(
            self,
            Delete
                | Restart
                | Start
                | Stop
                | Control
                | Cancel
                | Close
                | Archive
                | Rollback
                | Install
                | Uninstall
                | Run
                | Update
        )
    }

    /// Whether the thing that it is done to, though not changed itself, is one that the user chose.
    pub(super) fn is_aimed(self) -> bool {
        use Deed::{Approve, Book, Buy, Decline, Deploy, Merge, Revoke, Sell, Share};
        matches!(self, Share | Revoke | Deploy | Merge | Book | Buy | Sell | Approve | Decline)
    }

    /// The deed that making one of `concept` amounts to: "make a payment", "give access", "cut a release".
    pub(super) fn made_by(concept: &str) -> Option<Self> {
        Some(match concept {
            "payment" | "donation" => Self::Pay,
            "refund" => Self::Refund,
            "order" => Self::Buy,
            "booking" => Self::Book,
            "comment" => Self::Comment,
            "access" | "admin" => Self::Share,
            "release" => Self::Publish,
            "deployment" => Self::Deploy,
            "draft" => Self::Draft,
            "push" => Self::Push,
            "commit" => Self::Git,
            "rollback" => Self::Rollback,
            "restart" => Self::Restart,
            "install" => Self::Install,
            "pr" => Self::Create,
            _ => return None,
        })
    }
}
