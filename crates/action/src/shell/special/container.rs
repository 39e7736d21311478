//! What a container is given of this machine.

use crate::capability;
use crate::paths::Zone;
use crate::shell::{Value, Walker};

impl Walker<'_> {
    /// `-v source:target[:ro]` or `--mount type=bind,source=…`.
    pub(in crate::shell) fn mount(&mut self, mount: &Value<'_>) {
        let named =
            mount.text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
        let source = named.unwrap_or_else(|| mount.text.rsplit_once(":/").map_or("", |(source, _)| source));
        if mount.is_opaque() {
            return self.computed_target("the folder that the container gets", mount);
        }
        // Any other name is that of a volume.
        if !source.starts_with('.') && !source.contains(['/', '\\']) {
            return;
        }
        if source == "/" || source.ends_with(".sock") {
            self.also(capability::SYSTEM_PRIVILEGE, None);
        }
        let source = mount.piece(source);
        if self.paths(&source.text).iter().any(|path| self.zone(path) != Zone::Workspace) {
            self.read(&source, true);
        }
        if !mount.text.ends_with(":ro") && !mount.text.contains(",readonly") {
            self.write(&source, true, None);
        }
    }
}
