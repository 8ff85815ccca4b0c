//! The fields of a query or a form.

pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Empty if it is missing.
    pub fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn given<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        Some(self.get(name)).filter(|value| !value.trim().is_empty())
    }

    /// Those that are not blank, trimmed.
    pub fn lines(&self, name: &str) -> Vec<String> {
        let lines = self.get(name).lines().map(str::trim);
        lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    /// The fields for one of several items: those named `ITEM/NAME`, and then those for all.
    pub fn for_item(&self, item: &str) -> Self {
        let prefix = format!("{item}/");
        let own = self.0.iter().filter_map(|(name, value)| {
            Some((name.strip_prefix(&prefix)?.to_owned(), value.clone()))
        });
        Self(own.chain(self.0.iter().cloned()).collect())
    }

    pub fn offset(&self) -> usize {
        self.get("offset").parse::<u32>().unwrap_or_default() as usize
    }

    /// The same query, for another page of its list.
    pub fn at(&self, offset: usize) -> String {
        let offset = offset.to_string();
        let kept = self.0.iter().filter(|(name, _)| name != "offset" && name != "token");
        let kept = kept.map(|(name, value)| (name.as_str(), value.as_str()));
        url("", &Vec::from_iter(kept.chain([("offset", offset.as_str())])))
    }
}

pub fn url(path: &str, query: &[(&str, &str)]) -> String {
    format!(
        "{path}?{}",
        form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish()
    )
}
