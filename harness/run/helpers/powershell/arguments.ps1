# Runs an entry with arguments. `pwsh -File` would take `-x` for a parameter's name and split
# `-x:y` in two, so each comes with one more character in front, and is passed on as a value.
$golfArguments = @($args[1..$args.Count].ForEach({ $_.Substring(1) }))
. "./$($args[0])" @golfArguments
exit $LASTEXITCODE
