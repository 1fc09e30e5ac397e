//! Godot's version numbers.

use std::fmt;

/// A version such as `4.6.3.stable`. It is displayed as Godot names its template folders.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
    /// `stable`, `rc1`, `beta2` and so on.
    pub status: String,
}

impl Version {
    /// Reads a line of `godot --version`, where a patch number of 0 is left out.
    pub fn parse(line: &str) -> Option<Self> {
        let mut parts = line.trim().split('.').peekable();
        let major = parts.next()?.parse().ok()?;
        let minor = parts.next()?.parse().ok()?;
        let patch = parts.peek()?.parse().ok();
        let status = parts.nth(usize::from(patch.is_some()))?.to_owned();
        Some(Self {
            major,
            minor,
            patch: patch.unwrap_or(0),
            status,
        })
    }

    /// Reads the name of a release, from which `-stable` may be left out.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let (number, status) = tag.split_once('-').unwrap_or((tag, "stable"));
        let is_plain = !status.is_empty() && status.chars().all(|it| it.is_ascii_alphanumeric());
        Self::parse(&format!("{number}.{status}")).filter(|it| is_plain && it.status == status)
    }

    pub fn is_supported(&self) -> bool {
        self.major == 4 && self.minor >= 5
    }

    /// The name of the official release, such as `4.6.3-stable`.
    pub fn tag(&self) -> String {
        format!("{}-{}", self.number(), self.status)
    }

    fn number(&self) -> String {
        match self.patch {
            0 => format!("{}.{}", self.major, self.minor),
            patch => format!("{}.{}.{patch}", self.major, self.minor),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.number(), self.status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_with_and_without_a_patch_number() {
        let version = Version::parse("4.6.3.stable.official.7d41c59c4\n").unwrap();
        assert_eq!(
            (version.to_string(), version.tag()),
            ("4.6.3.stable".into(), "4.6.3-stable".into())
        );
        assert_eq!(
            Version::parse("4.5.rc1.mono.official").unwrap().tag(),
            "4.5-rc1"
        );
    }

    #[test]
    fn a_tag_is_stable_unless_it_says_otherwise() {
        let tag = |text| Version::from_tag(text).map(|it| it.tag());
        assert_eq!(tag("4.5.2").unwrap(), "4.5.2-stable");
        assert_eq!(tag("4.7.0").unwrap(), "4.7-stable");
        assert_eq!(tag("4.8-beta1").unwrap(), "4.8-beta1");
        for text in ["4", "latest", "4.6.x", "4.6-", "4.6-../a"] {
            assert_eq!(tag(text), None, "{text}");
        }
    }

    #[test]
    fn other_lines_are_no_version() {
        for line in [
            "",
            "4",
            "4.6",
            "4.6.3",
            "WARNING: running as root. 4.6.stable",
        ] {
            assert_eq!(Version::parse(line), None, "{line}");
        }
    }

    #[test]
    fn support_begins_at_4_5() {
        let supported = |line| Version::parse(line).unwrap().is_supported();
        assert!(supported("4.5.stable") && supported("4.10.dev1"));
        assert!(!supported("4.4.1.stable") && !supported("3.6.stable"));
    }
}
