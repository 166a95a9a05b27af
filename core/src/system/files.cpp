#include "system/files.hpp"

#include "system/memory.hpp"
#include "system/text.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

namespace engram::host {
namespace {

using Stat = struct stat;

constexpr Index worth_mapping = Index{512} << 10;
constexpr Index write_step = Index{4} << 20;
constexpr mode_t usual_permissions = 0666;

template <class Result>
Result or_throw(Result result, const char* action) {
  if (result < 0) throw Error(std::string(action) + ": " + lower_case(std::generic_category().message(errno)) + ".");
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int operator*() const { return number_; }

 private:
  int number_;
};

void write_all(int file, std::span<const std::string_view> parts) {
  Index written = 0;
  Index flushing = 0;
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const Index done =
          or_throw(write(file, part.data(), std::min<Index>(std::ssize(part), write_step)), "cannot write");
      part.remove_prefix(done);
      written += done;
      if (written - flushing < write_step) continue;
      // The disk starts on these bytes while the next ones are copied.
      sync_file_range(file, flushing, written - flushing, SYNC_FILE_RANGE_WRITE);
      flushing = written;
    }
  }
  or_throw(fsync(file), "cannot write");
}

}  // namespace

Bytes read_file(const std::string& path, Index most_bytes) {
  const Descriptor file(or_throw(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "cannot open"));
  Stat status{};
  or_throw(fstat(*file, &status), "cannot read");
  if (!S_ISREG(status.st_mode)) throw Error(S_ISDIR(status.st_mode) ? "it is a folder." : "it is not a regular file.");
  const Index size = status.st_size;
  if (size > most_bytes) {
    throw Error("the file is " + size_text(static_cast<double>(size)) + ", over the limit of " +
                size_text(static_cast<double>(most_bytes)) + ".");
  }

  if (size >= worth_mapping) {
    void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, *file, 0);
    or_throw(data == MAP_FAILED ? -1 : 0, "cannot read");
    return {{static_cast<const char*>(data), static_cast<std::size_t>(size)},
            std::shared_ptr<void>(data, [size](void* mapped) { munmap(mapped, size); })};
  }
  const std::shared_ptr<void> memory = allocate_zeros(static_cast<double>(size));
  char* data = static_cast<char*>(memory.get());
  Index filled = 0;
  for (Index got = 1; got > 0 && filled < size; filled += got) {
    got = or_throw(read(*file, data + filled, size - filled), "cannot read");
  }
  return {{data, static_cast<std::size_t>(filled)}, memory};
}

void replace_file(const std::string& path, std::span<const std::string_view> parts) {
  static std::atomic<int> serial = 0;
  const fs::path target = fs::weakly_canonical(fs::absolute(path));  // through a link, not over it
  const fs::path folder = target.parent_path();
  fs::create_directories(folder);
  const fs::path staged =
      folder / (".engram-" + std::to_string(getpid()) + "-" + std::to_string(serial++) + ".partial");

  // A nameless file leaves nothing behind if the process dies. Some file systems have none.
  const int nameless = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, usual_permissions);
  const Descriptor file(
      nameless >= 0
          ? nameless
          : or_throw(open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, usual_permissions), "cannot write"));
  try {
    if (Stat old{}; stat(target.c_str(), &old) == 0) fchmod(*file, old.st_mode & ACCESSPERMS);
    write_all(*file, parts);
    if (nameless >= 0) {
      const std::string handle = "/proc/self/fd/" + std::to_string(nameless);
      or_throw(linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, staged.c_str(), AT_SYMLINK_FOLLOW), "cannot write");
    }
    or_throw(rename(staged.c_str(), target.c_str()), "cannot replace");
  } catch (...) {
    unlink(staged.c_str());
    throw;
  }
  fsync(*Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)));
}

std::shared_ptr<void> lock_file(const std::string& path) {
  while (true) {
    auto file = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (**file < 0) return nullptr;
    or_throw(flock(**file, LOCK_EX), "cannot lock");
    // The previous holder may have put a new file under the name.
    Stat held{};
    Stat named{};
    if (fstat(**file, &held) != 0 || stat(path.c_str(), &named) != 0 || held.st_ino == named.st_ino) return file;
  }
}

const fs::path& install_prefix() {
  static const fs::path prefix = [] {
    Dl_info library{};
    dladdr(&prefix, &library);
    return fs::canonical(library.dli_fname).parent_path().parent_path();
  }();
  return prefix;
}

const fs::path& data_folder() {
  static const fs::path folder = install_prefix() / "share" / "engram";
  return folder;
}

}  // namespace engram::host
