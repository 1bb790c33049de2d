//! Pictures, in the two encodings that every format takes.

use std::{
    io::Cursor,
    sync::{Arc, LazyLock},
};

use image::ImageFormat;
use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{self, fontdb},
};

pub(super) struct Picture {
    pub bytes: Vec<u8>,
    /// `png` or `jpeg`: both the file extension and the media subtype.
    pub kind: &'static str,
    /// In CSS pixels, 96 to the inch.
    pub width: f64,
    pub height: f64,
}

impl Picture {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let Ok(format) = image::guess_format(&bytes) else { return Self::from_svg(&bytes) };
        let damaged = |error: image::ImageError| error.to_string();
        let pixels = image::load_from_memory_with_format(&bytes, format).map_err(damaged)?;
        let (bytes, kind) = match format {
            ImageFormat::Jpeg => (bytes, "jpeg"),
            ImageFormat::Png => (bytes, "png"),
            _ => {
                let mut png = Cursor::new(Vec::new());
                pixels.to_rgba8().write_to(&mut png, ImageFormat::Png).map_err(damaged)?;
                (png.into_inner(), "png")
            }
        };
        Ok(Self { bytes, kind, width: pixels.width().into(), height: pixels.height().into() })
    }

    /// Its size in points, shrunk if it must be to fit a box.
    pub fn fitted(&self, max_width: f64, max_height: f64) -> (f64, f64) {
        let scale = (max_width / self.width).min(max_height / self.height).min(0.75);
        (self.width * scale, self.height * scale)
    }

    /// An SVG may hold scripts and name other files, so only its pixels are kept.
    fn from_svg(bytes: &[u8]) -> Result<Self, String> {
        const NOT_A_PICTURE: &str = "it is not a PNG, JPEG, GIF, WebP or SVG picture";
        memchr::memmem::find(bytes, b"<svg").ok_or(NOT_A_PICTURE)?;
        let mut options = usvg::Options { fontdb: SVG_FONTS.clone(), ..Default::default() };
        options.image_href_resolver.resolve_string = Box::new(|_, _| None);
        let tree = usvg::Tree::from_data(bytes, &options).map_err(|error| error.to_string())?;
        let (width, height) = (tree.size().width(), tree.size().height());
        let scale = (2400.0 / width.max(height)).min(3.0);
        let pixels = |length: f32| (length * scale).ceil() as u32;
        let mut canvas = Pixmap::new(pixels(width), pixels(height)).ok_or(NOT_A_PICTURE)?;
        resvg::render(&tree, Transform::from_scale(scale, scale), &mut canvas.as_mut());
        let bytes = canvas.encode_png().map_err(|error| error.to_string())?;
        Ok(Self { bytes, kind: "png", width: width.into(), height: height.into() })
    }
}

static SVG_FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    // Labels in a font that is not installed fall back to the serif family, so that must exist.
    let installed = ["Times New Roman", "Liberation Serif", "Noto Serif", "DejaVu Serif"]
        .into_iter()
        .find(|name| fonts.faces().any(|face| face.families.iter().any(|(is, _)| is == name)));
    fonts.set_serif_family(installed.unwrap_or_default());
    Arc::new(fonts)
});
