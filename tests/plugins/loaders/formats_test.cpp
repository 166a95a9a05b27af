// The loaders and encoders on files made here: by OpenCV's codecs, or byte by byte.
#include "decoded.hpp"
#include "files.hpp"
#include "support/encoding.hpp"

#include <engram/sdk/opencv.hpp>

#include <opencv2/imgcodecs.hpp>

#include <cmath>

namespace engram::test {
namespace {

using namespace std::string_literals;
using Values = std::vector<double>;

cv::Mat noise(int type, int height = 23, int width = 37) {
  cv::Mat image(height, width, type);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, image.depth() == CV_16U ? 65536 : 256);
  return image;
}

cv::Mat swap_red_and_blue(const cv::Mat& image) {
  std::vector<cv::Mat> planes;
  cv::split(image, planes);
  if (planes.size() > 2) std::swap(planes[0], planes[2]);
  cv::Mat swapped;
  cv::merge(planes, swapped);
  return swapped;
}

std::string encoded(const std::string& extension, const cv::Mat& image, const std::vector<int>& settings = {}) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(extension, swap_red_and_blue(image), bytes, settings);
  return little(bytes);
}

Array array_of(const cv::Mat& image) {
  return {image.data, type_of(image), {image.rows, image.cols, image.channels()}};
}

Values values_of(const host::Store& sample, const char* name = "image") {
  const Array array = sample.find(name);
  Values values(array.size());
  for (Index i = 0; i < array.size(); ++i) values[i] = array.number(i);
  return values;
}

double difference(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() && a.type() == b.type() ? cv::norm(a, b, cv::NORM_INF) : HUGE_VAL;
}

class Formats : public testing::Test {
 protected:
  // Under a wrong extension, since content decides.
  std::vector<host::Store> all(const std::string& bytes) const { return decode(scratch.write("file.gif", bytes)); }
  host::Store one(const std::string& bytes) const { return all(bytes).at(0); }
  cv::Mat picture(const std::string& bytes) const { return mat_of(one(bytes).find("image")).clone(); }
  std::string refusal(const std::string& bytes) const {
    return error_of([&] { all(bytes); });
  }

  Scratch scratch;
};

TEST_F(Formats, LosslessFilesGiveTheSamePicture) {
  for (const int type : {CV_8UC1, CV_8UC3}) {
    const cv::Mat image = noise(type);
    for (const char* extension : {".png", ".bmp", ".tif", ".webp", ".pnm"}) {
      EXPECT_EQ(difference(picture(encoded(extension, image)), image), 0) << extension;
    }
    cv::Mat deep;
    image.convertTo(deep, CV_16U, 257);
    for (const char* extension : {".png", ".tif", ".pnm"}) {
      EXPECT_EQ(difference(picture(encoded(extension, deep)), image), 0) << extension;
      EXPECT_EQ(difference(picture(encoded(extension, deep / 16)), deep / 16), 0) << "12 bits in " << extension;
    }
    EXPECT_EQ(difference(picture(encoded(".pnm", image, {cv::IMWRITE_PXM_BINARY, 0})), image), 0);
  }
}

TEST_F(Formats, PngRowsMayEndAnywhereInAStoredBlock) {
  for (const int width : {255, 256, 257, 513, 70000}) {  // 255 rows of 256 pixels and a filter code fill one exactly
    const cv::Mat image = noise(CV_8UC1, width > 1000 ? 2 : 255, width);
    EXPECT_EQ(difference(picture(encoded(".png", image)), image), 0) << width;
  }
}

TEST_F(Formats, NetpbmIsScaledByItsMaxval) {
  EXPECT_EQ(values_of(one("P5 3 1 15\n\0\5\17"s)), (Values{0, 85, 255}));
  EXPECT_EQ(values_of(one("P2\r\n# note\r\n3 1\r\n1023\r\n0 1 1023\r\n")), (Values{0, 64, 65535}));
  EXPECT_EQ(values_of(one("P5\r\n2 1\r\n255\r\n\n\7")), (Values{10, 7}));
  EXPECT_EQ(values_of(one("P1 3 1\n101")), (Values{0, 255, 0}));
  EXPECT_EQ(values_of(one("P4 3 2\n\xA0\x40")), (Values{0, 255, 0, 255, 0, 255}));
  EXPECT_EQ(values_of(all("P5 1 1 255\n\1P5 1 1 255\n\2").at(1)), Values{2});
  EXPECT_TRUE(contains(refusal("P5 1 1 15\n\20"), "above its maxval"));
}

TEST_F(Formats, TransparentPixelsAreWhiteAndMissing) {
  const std::string pixels = "\xC8\x64\x32\xFF\xC8\x64\x32\x80\xC8\x64\x32\0"s;
  const cv::Mat rgba(1, 3, CV_8UC4, const_cast<char*>(pixels.data()));
  for (const std::string& file : {encoded(".png", rgba), encoded(".webp", rgba), npy("|u1", "1, 3, 4", pixels),
                                  "P7\nWIDTH 3\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n" + pixels,
                                  tiff({{256, 3}, {257, 1}, {258, 8}, {262, 2}, {277, 4}, {338, 2}}, pixels)}) {
    const host::Store sample = one(file);
    EXPECT_EQ(values_of(sample), (Values{200, 100, 50, 227, 177, 152, 255, 255, 255})) << file.substr(0, 4);
    EXPECT_EQ(values_of(sample, "mask"), (Values{0, 0, 255}));
  }
  // Two pixels: colour 0, and colour 1, which is transparent.
  const host::Store gif =
      one("GIF89a\2\0\1\0\x80\0\0\7\7\7\0\0\0\x21\xF9\4\1\0\0\1\0,\0\0\0\0\2\0\1\0\0\2\2\x44\x0A\0;"s);
  EXPECT_EQ(values_of(gif), (Values{7, 255}));
  EXPECT_EQ(values_of(gif, "mask"), (Values{0, 255}));
}

TEST_F(Formats, EveryOrientationIsTurnedAsOpenCvTurnsAJpeg) {
  const std::string jpeg = encoded(".jpg", noise(CV_8UC1, 70, 130));
  const cv::Mat stored = picture(jpeg);
  const std::string png = encoded(".png", stored);
  const std::string pixels(stored.ptr<char>(), stored.total());
  for (std::uint16_t orientation = 1; orientation <= 8; ++orientation) {
    const std::string tagged = jpeg.substr(0, 2) + "\xFF\xE1\0\42Exif\0\0"s + exif(orientation) + jpeg.substr(2);
    const cv::Mat upright = cv::imread(scratch.write("upright.jpg", tagged), cv::IMREAD_GRAYSCALE);
    EXPECT_EQ(upright.rows, orientation > 4 ? 130 : 70);
    for (const std::string& file : {tagged, png.substr(0, 33) + png_chunk("eXIf" + exif(orientation)) + png.substr(33),
                                    tiff({{256, 130}, {257, 70}, {258, 8}, {262, 1}, {274, orientation}}, pixels)}) {
      EXPECT_EQ(difference(picture(file), upright), 0) << orientation << " in " << file.substr(0, 4);
    }
  }
}

TEST_F(Formats, TiffPagesOfMeasurementsShareOneRange) {
  const std::vector<cv::Mat> pages{cv::Mat(2, 2, CV_32F, -5.0), cv::Mat(2, 2, CV_32F, 700.0)};
  ASSERT_TRUE(cv::imwrite(scratch / "stack.tif", pages));
  const std::vector slices = decode(scratch / "stack.tif");
  ASSERT_EQ(slices.size(), 2);
  EXPECT_EQ(values_of(slices[1]), Values(4, 700));
  for (const host::Store& slice : slices) EXPECT_EQ(values_of(slice, "range"), (Values{-5, 700}));
  EXPECT_EQ(values_of(one(tiff({{256, 2}, {257, 1}, {258, 4}, {262, 0}}, "\x0A"))), (Values{255, 85}));
}

TEST_F(Formats, NumPyArraysOfAnyTypeAndOrder) {
  const Values counting{0, 10, 20, 30, 40, 50};
  EXPECT_EQ(values_of(one(npy(">i2", "2, 3", big<std::int16_t>({0, 10, 20, 30, 40, 50})))), counting);
  EXPECT_EQ(values_of(one(npy("<f8", "2, 3", little<double>({0, 30, 10, 40, 20, 50}), true))), counting);
  EXPECT_EQ(values_of(one(npy("<f2", "1, 2", little<std::uint16_t>({0x3400, 0x3C00})))), (Values{0.25, 1}));
  EXPECT_EQ(values_of(one(npy("|b1", "1, 2", "\0\1"s))), (Values{0, 255}));
  EXPECT_EQ(values_of(all(npy("|u1", "2, 1, 5", "abcdefghij")).at(1)), (Values{'f', 'g', 'h', 'i', 'j'}));
  EXPECT_EQ(values_of(one(npy("<f4", "1, 2", little<float>({0.5F, NAN}))), "mask"), (Values{0, 255}));
  EXPECT_TRUE(contains(refusal(npy("|O", "2, 2", "pickled!")), "not integers or real numbers"));
  EXPECT_TRUE(contains(refusal(npy("|u1", "4,", "abcd")), "no image"));
}

TEST_F(Formats, IdxTakesLabelsFromTheFileBesideIt) {
  const std::string images = idx({2, 1, 2}, "abcd");
  const std::string path = scratch.write("x-images-idx3-ubyte.gz", gzip(images.substr(0, 9)) + gzip(images.substr(9)));
  EXPECT_FALSE(decode(path).at(0).find("given_label"));
  EXPECT_TRUE(decode(scratch.write("x-labels-idx1-ubyte", idx({2}, "\7\14"))).empty());
  const host::Store second = decode(path).at(1);
  EXPECT_EQ(values_of(second), (Values{'c', 'd'}));
  EXPECT_EQ(second.find("given_label").text(), "12");
  scratch.write("x-labels-idx1-ubyte", idx({1}, "\7"));
  EXPECT_TRUE(contains(error_of([&] { decode(path); }), "has 1 labels"));
}

TEST_F(Formats, NiftiSlicesAreTheSameHoweverTheVolumeIsStored) {
  const std::vector<std::int16_t> counting{1, 2, 3, 4, 5, 6, 7, 8};
  const std::vector<NiftiFile> volumes{{{2, 2, 2}, counting},
                                       {{2, 2, 2}, counting, {-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0}},
                                       {{2, 2, 2}, {8, 7, 6, 5, 4, 3, 2, 1}, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0}},
                                       {{2, 2, 2}, {1, 5, 2, 6, 3, 7, 4, 8}, {0, -1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0}},
                                       {{2, 2, 2}, {-8, -6, -4, -2, 0, 2, 4, 6}, {}, 0.5F, 5}};
  for (const NiftiFile& volume : volumes) {
    const std::vector slices = all(gzip(volume.bytes()));
    ASSERT_EQ(slices.size(), 2);
    EXPECT_EQ(values_of(slices[1]), (Values{5, 6, 7, 8}));
    EXPECT_EQ(slices[1].find("image").type(), Type::u8);
  }
  const NiftiFile thick_coronal{{2, 2, 2}, counting, {-1, 0, 0, 0, 0, 0, 5, 0, 0, -1, 0, 0}};
  EXPECT_EQ(values_of(one(thick_coronal.bytes())), (Values{1, 2, 3, 4}));
}

TEST_F(Formats, ANiftiHeaderThatNamesAnotherVersionIsRefused) {
  std::string file = NiftiFile{{1, 1}, {0}}.bytes();
  file.replace(0, 4, big<std::int32_t>({348})).replace(40, 6, big<std::int16_t>({2, 1, 1}));
  file.replace(70, 2, big<std::int16_t>({4})).replace(108, 4, big<float>({352}));
  EXPECT_EQ(refusal(file), "");
  EXPECT_TRUE(contains(refusal(file.replace(344, 3, "n+2")), "version"));
}

TEST_F(Formats, DicomGivesTrueValues) {
  const host::Store plain = one(dicom({0, 95}, {}));
  EXPECT_EQ(values_of(plain), (Values{0, 95}));
  EXPECT_EQ(values_of(plain, "range"), (Values{0, 4095}));
  EXPECT_EQ(values_of(one(dicom({0, 95}, {{0x00280004, "MONOCHROME1"}}))), (Values{4095, 4000}));
  const host::Store ct =
      one(dicom({-3, 5}, {{0x00080060, "CT"}, {0x00280103, "\1\0"s}, {0x00281052, "-1000"}, {0x00281053, "0.5"}}));
  EXPECT_EQ(values_of(ct), (Values{-1001.5, -997.5}));
  EXPECT_EQ(values_of(ct, "range"), (Values{-1024, 3071}));
  EXPECT_TRUE(contains(refusal(dicom({1, 2}, {{0x00280010, "\2\0"s}})), "ends early"));
}

TEST_F(Formats, CutFilesAreRefused) {
  const cv::Mat image = noise(CV_8UC3, 40, 40);
  std::vector files{encoded(".jpg", image, {cv::IMWRITE_JPEG_PROGRESSIVE, 1}),
                    npy("|u1", "9, 99", std::string(891, 'x')), gzip(idx({9, 9, 9}, std::string(729, 'x'))),
                    dicom(std::vector<std::int16_t>(500), {}),
                    NiftiFile{{20, 20}, std::vector<std::int16_t>(400)}.bytes()};
  for (const char* extension : {".png", ".jpg", ".bmp", ".tif", ".webp", ".ppm", ".jp2"})
    files.push_back(encoded(extension, image));
  for (const std::string& file : files) {
    EXPECT_EQ(refusal(file), "");
    for (std::size_t twentieths = 0; twentieths < 20; ++twentieths) {
      EXPECT_NE(refusal(file.substr(0, file.size() * twentieths / 20)), "") << file.substr(0, 4) << twentieths;
    }
  }
  const std::string jpeg = encoded(".jpg", image);
  EXPECT_EQ(refusal(jpeg.substr(0, jpeg.size() - 200)), "the JPEG ends early. Replace the file.");
  EXPECT_TRUE(contains(refusal(jpeg.substr(0, jpeg.size() - 200) + "\xFF\xD9"), "damaged"));
}

TEST_F(Formats, AFlippedBitInAPngIsRefused) {
  const std::string png = encoded(".png", noise(CV_8UC1, 4, 4));
  for (std::size_t at = 0; at < png.size() - 12; ++at) {
    std::string flipped = png;
    flipped[at] ^= 1;
    EXPECT_NE(refusal(flipped), "") << at;
  }
}

TEST_F(Formats, HeadersPastTheLimitsAreRefused) {
  const auto patched = [](const char* extension, std::size_t at, const std::string& sizes) {
    return encoded(extension, noise(CV_8UC1)).replace(at, sizes.size(), sizes);
  };
  const std::string huge = big<std::uint16_t>({30000, 30000});
  for (const std::string& file :
       {"P5 30000 30000 255\n"s, idx({1, 30000, 30000}, ""), idx({20'000'000, 1, 1}, ""),
        npy("|u1", "30000, 30000", ""), npy("|u1", "9000000000000000000, 9, 9", ""),
        NiftiFile{{30000, 30000}, {}}.bytes(), NiftiFile{{9, 9, 30000, 30000}, {}}.bytes(),
        tiff({{256, 30000}, {257, 30000}, {258, 8}, {259, 5}}, "xx"),
        dicom({1}, {{0x00280010, "00"}, {0x00280011, "zz"}}), "GIF89azzzz\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;"s,
        patched(".png", 8, png_chunk("IHDR" + big<std::uint32_t>({30000, 30000}) + "\x08\0\0\0\0"s)),
        patched(".jpg", encoded(".jpg", noise(CV_8UC1)).find("\xFF\xC0") + 5, huge),
        patched(".bmp", 18, little<std::int32_t>({30000, 30000}))}) {
    EXPECT_TRUE(contains(refusal(file), "limit")) << file.substr(0, 4);
  }
}

TEST_F(Formats, OpenCvReadsWhatTheEncodersWrite) {
  const auto read_back = [&] { return swap_red_and_blue(cv::imread(scratch / "out", cv::IMREAD_UNCHANGED)); };
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3, CV_32FC1, CV_32FC3}) {
    const cv::Mat image = noise(type);
    (image.depth() == CV_32F ? write_tiff : write_png)(scratch / "out", array_of(image));
    EXPECT_EQ(difference(read_back(), image), 0) << type;
  }
  const cv::Mat orange(16, 16, CV_8UC3, {200, 100, 50});
  write_file(scratch / "out", encode_jpeg(array_of(orange)));
  EXPECT_LE(difference(read_back(), orange), 2);
}

TEST_F(Formats, AFullDiskIsReported) {
  ENGRAM_NEEDS("/dev/full");
  EXPECT_TRUE(contains(error_of([] { write_png("/dev/full", array_of(noise(CV_8UC1))); }), "No space left"));
  EXPECT_TRUE(contains(error_of([] { write_tiff("/dev/full", array_of(noise(CV_32FC1))); }), "No space left"));
}

}  // namespace
}  // namespace engram::test
