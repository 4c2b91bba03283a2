#include <gtest/gtest.h>

static int *volatile held;

static void free_twice()
{
    free(held = static_cast<int *>(malloc(4)));
    free(held);
}

TEST(Cart, Leaks)
{
    held = new int[3];
    held = nullptr;
}

TEST(Cart, Throws)
{
    EXPECT_THROW(std::string().at(1), std::out_of_range);
}

TEST(CartDeathTest, Dies)
{
    for (const char *style : {"fast", "threadsafe"}) {
        GTEST_FLAG_SET(death_test_style, style);
        EXPECT_EXIT(exit(3), testing::ExitedWithCode(3), "");
        EXPECT_DEATH(free_twice(), "double.free");
    }
}
