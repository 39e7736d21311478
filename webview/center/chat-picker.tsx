import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useQuery } from "./requests";
import { chat, chatInView } from "./state";
import { Select } from "./widgets";

/** The title of every chat by its id, latest first. */
export function useChatTitles(): Record<string, string> {
  const { reply } = useQuery({ type: "chats", search: "" }, "chats");
  return Object.fromEntries(reply?.chats.map(({ id, title }) => [id, title || "New chat"]) ?? []);
}

/** Names the chat whose grants and task are shown, and switches to another's. */
export function ChatPicker(): VNode {
  const titles = useChatTitles();
  const shown = chat.value ?? "";
  const isDeleted = Object.keys(titles).length > 0 && !(shown in titles);
  useEffect(() => {
    if (isDeleted) chat.value = chatInView.value;
  }, [isDeleted]);
  return (
    <span class="chat-picker">
      <span class="muted" aria-hidden="true">
        Chat
      </span>
      <Select
        label="Chat"
        value={shown}
        options={shown in titles ? titles : { [shown]: "New chat", ...titles }}
        onChange={(id) => (chat.value = id)}
      />
    </span>
  );
}
