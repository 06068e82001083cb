#include "dxcompiler/blob.h"

namespace sheen::com {
namespace {

class BlobStream final : public Object<IStream> {
 public:
  BlobStream(IDxcBlob* blob, size_t position) : blob_(blob), bytes_(bytes_of(blob)), position_(position) {}

  HResult COM_CALL Read(void* buffer, ULong size, ULong* read) override {
    if (!buffer) return kNullPointer;
    const auto count = static_cast<ULong>(bytes_.copy(static_cast<char*>(buffer), size, position_));
    position_ += count;
    if (read) *read = count;
    return count == size ? kOk : kFalse;
  }
  HResult COM_CALL Seek(int64_t distance, SeekOrigin origin, uint64_t* position) override {
    if (origin > SeekOrigin::End) return kInvalidArgument;
    const uint64_t start = origin == SeekOrigin::Start ? 0 : origin == SeekOrigin::Current ? position_ : bytes_.size();
    const uint64_t target = start + static_cast<uint64_t>(distance);
    if (target > bytes_.size()) return kInvalidArgument;
    position_ = static_cast<size_t>(target);
    if (position) *position = target;
    return kOk;
  }
  HResult COM_CALL Stat(StreamStatus* status, uint32_t /*flags*/) override {
    return give(status, {.type = StreamStatus::kStream, .size = bytes_.size()});
  }
  HResult COM_CALL Clone(IStream** copy) override {
    return guarded(copy, [&] { return give(copy, make<BlobStream>(blob_.get(), position_)); });
  }

  HResult COM_CALL Write(const void* /*buffer*/, ULong /*size*/, ULong* /*written*/) override { return kAccessDenied; }
  HResult COM_CALL SetSize(uint64_t /*size*/) override { return kAccessDenied; }
  // DXC's streams have none of these either.
  HResult COM_CALL CopyTo(IStream*, uint64_t, uint64_t*, uint64_t*) override { return kNotImplemented; }
  HResult COM_CALL Commit(uint32_t) override { return kNotImplemented; }
  HResult COM_CALL Revert() override { return kNotImplemented; }
  HResult COM_CALL LockRegion(uint64_t, uint64_t, uint32_t) override { return kNotImplemented; }
  HResult COM_CALL UnlockRegion(uint64_t, uint64_t, uint32_t) override { return kNotImplemented; }

 private:
  Ref<IDxcBlob> blob_;
  std::string_view bytes_;
  size_t position_;
};

}  // namespace

Ref<IStream> stream_of(IDxcBlob* blob) { return make<BlobStream>(blob, 0); }

}  // namespace sheen::com
