// The chat page.

import "../shared/base.css";
import "./styles/page.css";
import "./styles/timeline.css";
import "./styles/card.css";
import "./styles/text.css";
import "./styles/composer.css";
import "./styles/undo.css";

import { render, type VNode } from "preact";
import { Icon } from "../shared/controls";
import { Banners } from "./banners";
import { ChatList, Count } from "./chats";
import { Composer } from "./composer";
import { compose, focusComposer } from "./draft";
import { lastPrompt } from "./items";
import { bridge, busy, chat, chats, loadChats, screen, waitingElsewhere, waitingHere } from "./state";
import { Timeline } from "./timeline";
import { UndoDialog } from "./undo/dialog";

function Page(): VNode {
  const listing = screen.value === "list";
  return (
    <main>
      <Header />
      {listing && <ChatList />}
      <div class="conversation" hidden={listing}>
        <Timeline />
        <Banners />
        <Composer />
      </div>
      <UndoDialog />
      <Announcements />
    </main>
  );
}

function Header(): VNode {
  const listing = screen.value === "list";
  const title = chats.value.find(({ id }) => id === chat.value)?.title ?? "";
  return (
    <h1>
      <button
        type="button"
        title={listing ? "Back to the chat" : "Show all chats"}
        aria-expanded={listing}
        onClick={listing ? compose : () => (screen.value = "list")}
      >
        <Icon name={listing ? "arrow-left" : "comment-discussion"} />
        <span class="name">{listing ? "Chats" : title || "New chat"}</span>
        {!listing && <Icon name="chevron-down" />}
        <Count cards={waitingElsewhere.value.length + (listing ? waitingHere.value.length : 0)} />
      </button>
    </h1>
  );
}

/** For screen readers, which would drown in streamed text if the timeline itself were live. */
function Announcements(): VNode {
  const progress = busy.value ? "Hermes is working." : "Hermes has finished.";
  return (
    <div class="visually-hidden">
      <div aria-live="assertive">
        {waitingHere.value.map(({ item, title, subject }) => (
          <p key={item}>{`Permission needed. ${title}: ${subject.slice(0, 200)}`}</p>
        ))}
      </div>
      <p aria-live="polite">{lastPrompt.value && progress}</p>
    </div>
  );
}

bridge.start();
loadChats();
render(<Page />, document.getElementById("root") ?? document.body);

// VS Code gives the focus to the page as a whole.
function takeFocus(): void {
  if (document.hasFocus() && document.activeElement === document.body) focusComposer();
}
takeFocus();
window.addEventListener("focus", takeFocus);
