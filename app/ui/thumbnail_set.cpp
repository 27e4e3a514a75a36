#include "ui/thumbnail_set.hpp"

#include "render/compute_painter.hpp"

namespace inkvis::ui {

void ThumbnailSet::want(const Device& device, size_t count, Make make) {
  if (!arrivals_) {
    arrivals_ = std::make_shared<Arrivals>();
    work_.want(true, [&device, count, make = std::move(make), arrivals = arrivals_, wake = wake_](Progress& progress) {
      const std::unique_ptr<Device> own = device.sibling();
      ComputePainter painter(*own);
      Renderer renderer(painter);
      for (size_t number = 0; number < count && !progress.cancelled(); ++number) {
        try {
          Image image = make(number, renderer, progress);
          const std::lock_guard lock(arrivals->mutex);
          arrivals->images.emplace_back(number, std::move(image));
          wake();
        } catch (const DeviceError&) {
          throw;
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): choosing it will say what is wrong.
        }
      }
      return true;
    });
  }
  work_.poll();
  const std::lock_guard lock(arrivals_->mutex);
  for (const auto& [number, image] : std::exchange(arrivals_->images, {})) {
    const gl::Object& texture = textures_[number] = gl::make_texture(GL_RGBA8, image.width, image.height, GL_LINEAR);
    glTextureSubImage2D(texture, 0, 0, 0, image.width, image.height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  }
}

void ThumbnailSet::clear() {
  work_.forget();
  work_.clear_stopped();
  arrivals_.reset();
  textures_.clear();
}

bool ThumbnailSet::tile(size_t number, ImVec2 picture_size, const std::vector<std::string>& lines, bool is_chosen) {
  const float row = em(1.05F), rounding = em(0.3F);
  ImGui::PushID(static_cast<int>(number));
  const bool is_pressed =
      ImGui::InvisibleButton("tile", picture_size + ImVec2{0, em(0.3F) + row * static_cast<float>(lines.size())});
  ImGui::PopID();
  named(lines[0]);
  const ImVec2 corner = ImGui::GetItemRectMin(), end = corner + picture_size;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, end, kWell, rounding);
  if (const auto found = textures_.find(number); found != textures_.end()) {
    draw.AddImageRounded(texture_id(found->second), corner, end, {0, 0}, {1, 1}, IM_COL32_WHITE, rounding);
    named(lines[0] + " picture", {corner, end});
  }
  if (is_chosen || ImGui::IsItemHovered())
    draw.AddRect(corner, end, is_chosen ? kAccent : kMuted, rounding, 0, em(0.125F));
  push_font(small_font());
  for (size_t i = 0; i < lines.size(); ++i) {
    draw_text({(corner.x + end.x) / 2, end.y + em(0.3F) + row * static_cast<float>(i)}, {0.5F, 0},
              i == 0 ? kText : kMuted, fitted(lines[i], picture_size.x));
  }
  ImGui::PopFont();
  return is_pressed;
}

}  // namespace inkvis::ui
