// --overdraw: a picture of how often each pixel was shaded.
#include "instrument/observers.h"
#include "run/png.h"
#include "run/report/report.h"

namespace sheen::run {
namespace {

struct Shade {
  uint32_t least_hits;
  std::string_view name;
  std::array<uint8_t, 3> color;
};

// The scale is fixed, so that two pictures compare, and each shade is lighter than the last.
constexpr Shade kShades[] = {
    {0, "black", {0, 0, 0}},         {1, "navy", {32, 44, 120}},     {2, "purple", {122, 40, 150}},
    {3, "red", {208, 58, 78}},       {4, "orange", {245, 125, 21}},  {6, "amber", {250, 185, 40}},
    {10, "yellow", {248, 240, 110}}, {20, "white", {255, 255, 255}},
};

std::string hits_text(size_t shade) {
  const uint32_t least = kShades[shade].least_hits;
  if (shade + 1 == std::size(kShades)) return format("{}+", least);
  const uint32_t most = kShades[shade + 1].least_hits - 1;
  return least == most ? std::to_string(least) : format("{}-{}", least, most);
}

class OverdrawReport final : public Report {
 public:
  OverdrawReport(const Buffer& target, std::string path) : target_(target), path_(std::move(path)) {
    const Extent extent = target.extent.value_or(Extent{});
    size_ = {extent.width, extent.height};
  }

  void after_legalizing(const Subject& subject) override {
    if (subject.module.profile.stage != ir::Stage::Pixel) return;
    offset_ = subject.buffer.allocate(pixels() * instrument::kWordBytes);
    instrument::count_pixel_hits(subject.module, {subject.buffer.global, offset_, size_.width, pixels()});
  }

  std::string write(const Recording& recording, std::vector<OutputFile>& files, Diagnostics& diagnostics) override {
    const std::span<const uint32_t> hits = recording.from(offset_).first(pixels());
    Buffer picture{{target_.name, target_.loc}, kUnorm8, 3, 0, size_};
    picture.elements.resize(1);
    std::array<uint64_t, std::size(kShades)> pixels_by_shade{};
    uint64_t total = 0;
    for (const uint32_t count : hits) {
      const Shade* shade = std::ranges::upper_bound(kShades, count, {}, &Shade::least_hits) - 1;
      picture.elements[0].insert(picture.elements[0].end(), shade->color.begin(), shade->color.end());
      ++pixels_by_shade[shade - kShades];
      total += count;
    }
    files.push_back({path_, encode_png(picture, diagnostics)});
    if (total == 0) return "Overdraw: no pixel was hit.\n";

    std::vector<Cells> rows{{"hits", "colour", "pixels"}};
    for (size_t i = 0; i < pixels_by_shade.size(); ++i) {
      if (pixels_by_shade[i] != 0)
        rows.push_back({hits_text(i), std::string(kShades[i].name), count_text(pixels_by_shade[i])});
    }
    const size_t worst = std::ranges::max_element(hits) - hits.begin();
    return format("Overdraw: {} on {}, and at most {}, first at {},{}.\n{}", counted(total, "hit"),
                  counted(pixels() - pixels_by_shade[0], "pixel"), hits[worst], worst % size_.width,
                  worst / size_.width, table_text(rows, "rlr"));
  }

 private:
  uint32_t pixels() const { return size_.width * size_.height; }

  const Buffer& target_;
  std::string path_;
  Extent size_;
  uint32_t offset_ = 0;
};

}  // namespace

std::unique_ptr<Report> make_overdraw_report(const Buffer& target, const std::string& path) {
  return std::make_unique<OverdrawReport>(target, path);
}

}  // namespace sheen::run
