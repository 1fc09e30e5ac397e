//! A `Tree` of rows that is updated in place, so that selection, folding and scrolling last.

use std::collections::HashMap;

use godot::classes::control::SizeFlags;
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::tree::SelectMode;
use godot::classes::{SplitContainer, Tree, TreeItem};
use godot::global::HorizontalAlignment;
use godot::prelude::*;

use super::protocol::{Link, Query, Row, script_line};
use super::toolbar::add;
use super::view::Next;
use crate::runner::entry::Trouble;

pub struct Heading {
    pub title: &'static str,
    /// The column is at least this many font sizes wide.
    pub width: f32,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// This and the next three kinds share the spare width.
    Text,
    /// The text wraps.
    Prose,
    /// The text is a file and line, or empty.
    Place,
    /// The text names the row's owner.
    Owner,
    Word,
    Number,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Colors {
    pub warning: Color,
    pub error: Color,
    pub link: Color,
    /// Without an editor, a click on a place or an owner does nothing.
    pub has_editor: bool,
}

pub struct List {
    pub tree: Gd<Tree>,
    headings: &'static [Heading],
    shown: HashMap<u64, (Gd<TreeItem>, Row)>,
    /// The items are painted with these colours.
    colors: Option<Colors>,
}

impl List {
    pub fn new(
        parent: &mut Gd<SplitContainer>,
        name: &str,
        headings: &'static [Heading],
        share: f32,
    ) -> Self {
        let mut tree = add(parent, Tree::new_alloc());
        tree.set_name(name);
        tree.set_stretch_ratio(share);
        tree.set_column_titles_visible(true);
        tree.set_select_mode(SelectMode::ROW);
        tree.set_hide_root(true);
        // The default theme lets a number touch the text in the next column.
        tree.add_theme_constant_override("inner_item_margin_right", 6);
        tree.set_v_size_flags(SizeFlags::EXPAND_FILL);
        tree.set_h_size_flags(SizeFlags::EXPAND_FILL);
        tree.create_item();
        let mut list = Self {
            tree,
            headings: &[],
            shown: HashMap::new(),
            colors: None,
        };
        list.set_headings(headings);
        list
    }

    /// A row's cells beyond these headings are left out.
    pub fn set_headings(&mut self, headings: &'static [Heading]) {
        if std::mem::replace(&mut self.headings, headings).len() == headings.len() {
            return;
        }
        self.colors = None;
        let tree = &mut self.tree;
        tree.set_columns(headings.len() as i32);
        for (column, heading) in (0..).zip(headings) {
            tree.set_column_title(column, heading.title);
            tree.set_column_title_alignment(column, heading.alignment());
            let is_short = matches!(heading.content, Content::Word | Content::Number);
            tree.set_column_expand(column, !is_short);
            tree.set_column_expand_ratio(column, heading.width as i32);
            tree.set_column_clip_content(column, !heading.is_whole());
        }
    }

    pub fn row_height(&self) -> real {
        let size = self.tree.get_theme_font_size("font_size");
        let font = self.tree.get_theme_font("font");
        let text = font.map_or(size as f32, |it| it.get_height_ex().font_size(size).done());
        let gaps = [
            "v_separation",
            "inner_item_margin_top",
            "inner_item_margin_bottom",
        ];
        let gaps: i32 = gaps.map(|it| self.tree.get_theme_constant(it)).iter().sum();
        (text + gaps as f32).max(1.0) as real
    }

    fn fit_to_font(&mut self) {
        let size = self.tree.get_theme_font_size("font_size") as f32;
        for (column, heading) in (0..).zip(self.headings) {
            let width = (heading.width * size) as i32;
            self.tree.set_column_custom_minimum_width(column, width);
        }
    }

    pub fn mark_sorted(&mut self, query: &Query) {
        // Godot's default font has no arrows.
        let arrow = if query.descending { " v" } else { " ^" };
        for (column, heading) in (0..).zip(self.headings) {
            let mark = if column == query.sort as i32 {
                arrow
            } else {
                ""
            };
            self.tree
                .set_column_title(column, &format!("{}{mark}", heading.title));
        }
    }

    pub fn selected(&self) -> Option<&Row> {
        let item = self.tree.get_selected()?;
        let found = self.shown.values().find(|(shown, _)| *shown == item);
        found.map(|(_, row)| row)
    }

    pub fn select(&mut self, id: u64) {
        if let Some((item, _)) = self.shown.get_mut(&id) {
            item.select(0);
            self.tree.scroll_to_item(&*item);
        }
    }

    /// A double click opens the last file and line in the selected row.
    pub fn activate(&self) -> Next {
        let cells = self.selected().into_iter().flat_map(|row| &row.cells);
        let is_place =
            |(text, it): &(&String, &Heading)| it.content == Content::Place && !text.is_empty();
        let place = cells.zip(self.headings).filter(is_place).last();
        place.map_or(Next::Nothing, |(text, _)| follow(text, 0))
    }

    /// A click follows the file and line or the owner in the cell that was clicked.
    pub fn click(&self) -> Next {
        let column = self.tree.get_selected_column() as usize;
        match (self.selected(), self.clicked_content()) {
            (Some(row), Some(Content::Place)) => follow(&row.cells[column], 0),
            (Some(row), Some(Content::Owner)) => follow("", row.owner),
            _ => Next::Nothing,
        }
    }

    pub fn clicked_content(&self) -> Option<Content> {
        let column = usize::try_from(self.tree.get_selected_column()).ok()?;
        Some(self.headings.get(column)?.content)
    }

    pub fn show(&mut self, rows: Vec<Row>, colors: Colors) {
        let Some(root) = self.tree.get_root() else {
            return;
        };
        self.fit_to_font();
        let repaint = self.colors.replace(colors) != Some(colors);
        let selected = self.selected().map(|row| row.id);
        let mut old = std::mem::take(&mut self.shown);
        let mut children = group_by_parent(rows);
        let mut parents = vec![(0, root)];
        while let Some((id, mut parent)) = parents.pop() {
            let mut previous: Option<Gd<TreeItem>> = None;
            for row in children.remove(&id).unwrap_or_default() {
                let stays = |item: &Gd<TreeItem>| item.get_parent().as_ref() == Some(&parent);
                let kept = old.get(&row.id).is_some_and(|(item, _)| stays(item));
                let (mut item, was) = match kept.then(|| old.remove(&row.id)).flatten() {
                    Some((item, was)) => (item, Some(was).filter(|_| !repaint)),
                    None => (parent.create_child().expect("a tree makes items"), None),
                };
                place_after(&mut item, previous.as_ref(), &parent);
                self.fill(&mut item, &row, was.as_ref(), colors);
                if !kept && selected == Some(row.id) {
                    item.select(0);
                }
                parents.push((row.id, item.clone()));
                previous = Some(item.clone());
                self.shown.insert(row.id, (item, row));
            }
        }
        // Freeing an item frees its children.
        let gone = old.into_values().map(|(item, _)| item);
        gone.filter(Gd::is_instance_valid).for_each(Gd::free);
    }

    /// Touches only the cells that differ from `was`, since the tree shapes each such text anew.
    fn fill(&self, item: &mut Gd<TreeItem>, row: &Row, was: Option<&Row>, colors: Colors) {
        if was
            .is_none_or(|was| (&was.suffix, was.cells.first()) != (&row.suffix, row.cells.first()))
        {
            let name = row.cells.first().map_or("", String::as_str);
            item.set_suffix(0, &row.suffix);
            item.set_tooltip_text(0, format!("{name} {}", row.suffix).trim_end());
        }
        let of_trouble = match row.trouble {
            Trouble::None => None,
            Trouble::LongWait => Some(colors.warning),
            Trouble::Fatal => Some(colors.error),
        };
        for (index, (text, heading)) in row.cells.iter().zip(self.headings).enumerate() {
            let same = |was: &Row| {
                (was.trouble, was.leads_to, was.owner) == (row.trouble, row.leads_to, row.owner)
                    && was.cells.get(index) == Some(text)
            };
            if was.is_some_and(same) {
                continue;
            }
            let (column, is_place) = (index as i32, heading.content == Content::Place);
            if is_place {
                item.set_text(column, text.rsplit(['/', '\\']).next().unwrap_or(text));
                item.set_tooltip_text(column, text);
            } else {
                item.set_text(column, text);
            }
            if heading.content == Content::Prose {
                item.set_autowrap_mode(column, AutowrapMode::WORD_SMART);
            }
            if heading.is_whole() {
                item.set_text_overrun_behavior(column, OverrunBehavior::NO_TRIMMING);
            }
            item.set_text_alignment(column, heading.alignment());
            let is_link = match heading.content {
                Content::Place => colors.has_editor && script_line(text).is_some(),
                Content::Owner => colors.has_editor && row.owner != 0,
                _ => row.leads_to != 0,
            };
            let link = is_link.then_some(colors.link);
            match link.or(of_trouble) {
                Some(color) => item.set_custom_color(column, color),
                None => item.clear_custom_color(column),
            }
        }
    }
}

impl Heading {
    /// Such a column grows with its texts, which would be of no use if they were cut short.
    fn is_whole(&self) -> bool {
        matches!(self.content, Content::Word | Content::Place)
    }

    fn alignment(&self) -> HorizontalAlignment {
        match self.content {
            Content::Number => HorizontalAlignment::RIGHT,
            _ => HorizontalAlignment::LEFT,
        }
    }
}

fn follow(place: &str, object: u64) -> Next {
    let place = place.to_owned();
    Next::Follow(Link { place, object })
}

/// A row whose parent is not listed goes to the top level, under 0.
fn group_by_parent(rows: Vec<Row>) -> HashMap<u64, Vec<Row>> {
    let mut groups: HashMap<_, _> = rows.iter().map(|row| (row.id, Vec::new())).collect();
    for row in rows {
        let parent = Some(row.parent).filter(|parent| groups.contains_key(parent));
        groups.entry(parent.unwrap_or(0)).or_default().push(row);
    }
    groups
}

fn place_after(item: &mut Gd<TreeItem>, previous: Option<&Gd<TreeItem>>, parent: &Gd<TreeItem>) {
    match (previous, parent.get_first_child()) {
        (Some(previous), _) if previous.get_next().as_ref() != Some(item) => {
            item.move_after(previous);
        }
        (None, Some(first)) if first != *item => item.move_before(&first),
        _ => {}
    }
}
