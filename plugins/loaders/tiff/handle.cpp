#include "handle.hpp"

#include <algorithm>
#include <cstdio>

namespace engram {
namespace {

// libtiff's handlers are global, so each thread keeps what they tell it.
thread_local std::array<char, 200> complaint;
thread_local bool pixels_made_up = false;

void keep_error(thandle_t /*file*/, const char* /*module*/, const char* pattern, va_list values) {
  if (complaint[0] == '\0') std::vsnprintf(complaint.data(), complaint.size(), pattern, values);
}

void keep_warning(thandle_t file, const char* module, const char* pattern, va_list values) {
  const std::string_view source = module != nullptr ? module : "";
  const bool tag_cut_off = std::string_view(pattern).starts_with("IO error");
  if (source != "JPEGLib" && !source.starts_with("Fax") && !tag_cut_off) return;
  keep_error(file, module, pattern, values);
  pixels_made_up = true;
}

}  // namespace

TiffHandle::TiffHandle(ByteSpan file, toff_t directory) : file_(file) {
  [[maybe_unused]] static const std::array printing{TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr)};
  [[maybe_unused]] static const std::array keeping{TIFFSetErrorHandlerExt(keep_error),
                                                   TIFFSetWarningHandlerExt(keep_warning)};
  complaint[0] = '\0';
  pixels_made_up = false;

  const auto read = [](thandle_t handle, void* out, tmsize_t wanted) -> tmsize_t {
    auto& self = *static_cast<TiffHandle*>(handle);
    const ByteSpan rest = self.file_.subspan(std::min<toff_t>(self.position_, self.file_.size()));
    const tmsize_t count = std::min<tmsize_t>(wanted, std::ssize(rest));
    std::copy_n(rest.data(), count, static_cast<std::uint8_t*>(out));
    self.position_ += count;
    return count;
  };
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto seek = [](thandle_t handle, toff_t offset, int from) {
    auto& self = *static_cast<TiffHandle*>(handle);
    return self.position_ = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? self.position_ : self.file_.size());
  };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TiffHandle*>(handle)->file_.size(); };
  const auto map = [](thandle_t handle, void** start, toff_t* length) {
    const ByteSpan bytes = static_cast<TiffHandle*>(handle)->file_;
    *start = const_cast<std::uint8_t*>(bytes.data());
    *length = bytes.size();
    return 1;
  };
  const auto unmap = [](thandle_t, void*, toff_t) {};
  tiff_ = TIFFClientOpen("TIFF", "r", this, read, write, seek, close, size, map, unmap);
  check(tiff_ != nullptr);
  if (directory == 0 || directory == TIFFCurrentDirOffset(tiff_) || TIFFSetSubDirectory(tiff_, directory) != 0) return;
  TIFFClose(tiff_);
  check(false);
}

void TiffHandle::check(bool succeeded) {
  if (succeeded) return;
  const std::string reason = complaint[0] != '\0' ? complaint.data() : "it does not decode";
  throw Error("the TIFF is cut, damaged or of a rare kind (" + reason + "). Replace it, or convert it to PNG.");
}

void TiffHandle::check_pixels(bool succeeded) { check(succeeded && !pixels_made_up); }

}  // namespace engram
