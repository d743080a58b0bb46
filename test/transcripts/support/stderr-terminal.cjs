process.stderr.isTTY = true;
process.stderr.hasColors = () => false;
